package plan

import (
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

// Finding is what one rule has to say about a release, or about a run.
type Finding struct {
	// Rule is a stable name, such as "data-loss".
	Rule  string
	Level Level
	// Object is zero unless the finding is about one object.
	Object  manifest.Key
	Message string
	// Hint names the key or flag that gets past it.
	Hint string
	// Source is set if the release's declaration has to be corrected.
	Source spec.Position
}

// Level says what a finding stops. One that is not listed here, such as the zero value, counts as StopRun.
type Level string

// The levels, the most severe first.
const (
	// Invalid means that the release cannot be planned as it is declared. It fails a diff too.
	Invalid Level = "invalid"
	// StopRun lets nothing be written.
	StopRun Level = "stop-run"
	// FailRelease lets unrelated releases go ahead.
	FailRelease Level = "fail-release"
	Warn        Level = "warn"
	// Consequence stops nothing either. It is a line of the Consequences block, and never a warning.
	Consequence Level = report.ConsequenceLevel
)

// String gives the whole text of the finding.
func (f Finding) String() string {
	text := f.Message
	if f.Hint != "" {
		text += "; " + f.Hint
	}
	if f.Source.File != "" {
		text += " (release declared at " + f.Source.String() + ")"
	}
	return text
}
