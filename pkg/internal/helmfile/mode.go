package helmfile

import "github.com/helmright/helmright/pkg/internal/spec"

// Mode says what the files are loaded for. The zero value refuses all that would make a write unsafe.
type Mode struct {
	// PrepareCommand is what prepare and cleanup hooks see as .HelmfileCommand, and DeployCommand what preapply hooks see.
	// They differ when a plan is saved, for another command to carry out. The other hooks see StepCommand.
	PrepareCommand, DeployCommand, StepCommand string
	// ReadOnly is set if nothing will be written to a cluster, now or by a saved plan. Offline is set if none is read either.
	ReadOnly, Offline bool
	// Describes is set if the files are only described. What would stop a deployment is then a warning, and `args` is not read.
	Describes bool
	// AllowsDuplicates lets two files declare the same release, with a warning.
	AllowsDuplicates bool
	// Compares is set if releases are compared with the cluster, so that diffArgs applies.
	Compares bool
	// Uninstalls is set if every selected release is to be uninstalled.
	Uninstalls bool
	// SyncArgs and TemplateArgs are set if the raw Helm flags of that name apply.
	SyncArgs, TemplateArgs bool
}

// hookCommand is what a hook sees as .HelmfileCommand. helmfile names the step there, which is not always the command that was typed.
func (m Mode) hookCommand(event spec.Event) string {
	switch event {
	case spec.Prepare, spec.Cleanup:
		return m.PrepareCommand
	case spec.PreApply:
		return m.DeployCommand
	}
	return m.StepCommand
}
