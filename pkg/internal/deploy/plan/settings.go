package plan

import (
	"time"

	"github.com/helmright/helmright/pkg/internal/deploy/decide"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
)

// Mode is what a run is for.
type Mode string

// The modes. A diff is an Apply that is only shown.
const (
	// Apply writes the releases that differ from the files.
	Apply Mode = "apply"
	// Sync writes every release.
	Sync Mode = "sync"
	// Destroy uninstalls every release.
	Destroy Mode = "destroy"
	// Rollback returns releases to an earlier revision, whatever the files want.
	Rollback Mode = "rollback"
)

// FollowsFiles reports whether the run brings releases to what the files say.
// Only such a run renders charts, prunes, labels namespaces and fires presync and postsync hooks.
func (m Mode) FollowsFiles() bool { return m == Apply || m == Sync }

// FiresPreApply reports whether the release file's preapply hooks precede the run's writes.
func (m Mode) FiresPreApply() bool { return m == Apply }

// Removes reports whether the run wants the release gone, whether or not it is there.
func (m Mode) Removes(step Step) bool { return m == Destroy || !step.Installed && m != Rollback }

// Settings is what the command line says about a whole run. A flag that overrides a key is in each step's Options instead.
type Settings struct {
	Mode Mode
	// Reviewed is set if a person reads the plan before it runs. The planner then also looks for what a write would find by itself.
	Reviewed bool
	// Preflight tries every write as a dry run first, and stops the whole run for a release that would fail.
	Preflight bool
	// IncludeSuspended treats a suspended release as any other.
	IncludeSuspended bool
	// IncludeTests counts test hooks as objects of the release.
	IncludeTests bool
	// PurgeRecords has an uninstall delete the records alone.
	PurgeRecords bool
	// TakeOwnership lets the run write to releases of another environment. Only the flag sets it, as the key is about objects.
	TakeOwnership bool
	// AllowFailedReleases lets the run go on without the releases that could not be planned.
	AllowFailedReleases bool
	// PendingGrace replaces a release's timeout as the age at which a revision in progress is abandoned.
	PendingGrace *time.Duration

	// Owner goes into the releases' owner labels.
	Owner string
	// Prune uninstalls the owner's releases that have left their file, and PruneUnloaded also those whose file is not part of the run.
	Prune, PruneUnloaded bool
	// PruneLast prunes only once every other release has succeeded.
	PruneLast bool
}

// Decide chooses the action for a step's release.
func (s Settings) Decide(step Step, facts decide.Facts) decide.Decision {
	wanted := decide.Wanted{Installed: step.Installed, KeepHistory: step.Options.KeepHistory, Timeout: step.Options.Timeout}
	return decide.Decide(wanted, facts, decide.Policy{
		Sync: s.Mode == Sync, Destroy: s.Mode == Destroy, Rollback: s.Mode == Rollback,
		IncludeSuspended: s.IncludeSuspended, PendingGrace: s.PendingGrace,
	})
}

// DecisionFacts gives what a decision needs to know of an observation.
func DecisionFacts(found storage.Summary, now time.Time) decide.Facts {
	return decide.Facts{
		Now: now, Status: found.Status, Suspension: found.Suspension, Unverified: found.Unverified.Any(),
		NeverDeployed: found.NeverDeployed, Leased: found.Leased, LastSignOfLife: found.Updated, BeforeWait: found.BeforeWait,
	}
}

// Tolerates reports whether the run goes on past an error in observing a release. A purge needs no readable record.
func (s Settings) Tolerates(err error) bool { return s.PurgeRecords && storage.Unreadable(err) }
