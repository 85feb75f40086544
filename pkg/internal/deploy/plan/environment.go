package plan

import (
	"cmp"

	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

// CrossesEnvironments reports whether the step writes to a release that was deployed for another environment.
func (s Step) CrossesEnvironments() bool {
	recorded := s.Found.Environment
	return s.Writes() && !s.Found.Status.Gone() && recorded != "" && s.Environment != "" && recorded != s.Environment
}

// EnvironmentToRecord is what the step's new revision names as its environment, or "" for none.
func (s Step) EnvironmentToRecord() string {
	name := s.Environment
	if name == "" || s.Decision.Action == report.Rollback {
		name = cmp.Or(s.Found.Environment, name)
	}
	if name == spec.DefaultEnvironment {
		return ""
	}
	return name
}
