package plan

import (
	"github.com/helmright/helmright/pkg/internal/source/charts"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// Source is what a step was planned from. A saved plan carries it, so that the release can be planned again without its files.
type Source struct {
	// Chart is nil for a step that renders none. Several steps may share one.
	Chart  *charts.Chart
	Inputs spec.Inputs
	Needs  []spec.ID
	Hooks  []Hook
}

// Hook is a hook of the release file, rendered ahead for one event.
type Hook struct {
	Name     string
	Source   spec.Position
	Event    spec.Event
	ShowLogs bool
	Command  spec.Command
	// AfterFailure is the command of a postsync hook when the release has failed.
	AfterFailure *spec.Command
}
