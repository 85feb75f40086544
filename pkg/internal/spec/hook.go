package spec

import "context"

// Event is a moment at which a release file's hooks fire. These are not Helm's chart hooks.
type Event string

// The events, in the order in which they fire.
const (
	Prepare       Event = "prepare"
	PreApply      Event = "preapply"
	PreSync       Event = "presync"
	PreUninstall  Event = "preuninstall"
	PostUninstall Event = "postuninstall"
	PostSync      Event = "postsync"
	Cleanup       Event = "cleanup"
)

// Hook is a program that a release file wants run at some events.
type Hook struct {
	Name     string
	Source   Position
	Events   []Event
	ShowLogs bool
	// Command renders the hook as it fires. failure is what went wrong before a postsync or cleanup, if anything.
	Command func(ctx context.Context, event Event, failure error) (Command, error)
}

// Command is a rendered hook: either a program, or manifests to apply.
type Command struct {
	Program string
	Args    []string
	Dir     string
	// ApplyFilename and ApplyKustomize are the two forms of kubectlApply, as written.
	ApplyFilename  string
	ApplyKustomize string
}
