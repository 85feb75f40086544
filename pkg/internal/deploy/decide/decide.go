// Package decide chooses what to do with a release. It is a pure function of what is
// wanted, what was observed and the command's policy.
package decide

import (
	"time"

	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

// Wanted is what the file says of a release.
type Wanted struct {
	Installed   bool
	KeepHistory bool
	Timeout     time.Duration
}

// Facts is what is known of a release at one moment.
type Facts struct {
	Now        time.Time
	Status     spec.Status
	Suspension *spec.Suspension
	// NeverDeployed is set when the history proves that no revision ever succeeded.
	NeverDeployed bool
	// Differs is set when a deployed release is not what its chart renders to now.
	Differs bool
	// Unverified is set when the newest revision has not passed its checks.
	Unverified bool
	// Leased is set when the revision was written under a Lease, which this run can wait for.
	Leased bool
	// LastSignOfLife is the latest time in the record, by its writer's clock.
	LastSignOfLife time.Time
	// BeforeWait is set when that is the start of a hook which a wait may follow. Helm gives each the whole timeout.
	BeforeWait bool
	// UnchangedFor is how long this run has watched the record stay as it is.
	UnchangedFor time.Duration
}

// Policy is how the commands differ.
type Policy struct {
	// Sync upgrades deployed releases that do not differ.
	Sync bool
	// Destroy uninstalls every release.
	Destroy bool
	// Rollback returns releases to an earlier revision, whatever the files want.
	Rollback bool
	// IncludeSuspended treats a suspended release as any other.
	IncludeSuspended bool
	// PendingGrace replaces the release's timeout as the age at which a revision in progress is abandoned.
	PendingGrace *time.Duration
}

// Decision is what to do with a release.
type Decision struct {
	Action    report.Action
	Suspended bool
	// AsInstall is set when the release is rendered, and its hooks are run, as for a first install.
	AsInstall bool
	// Wait is how much longer a revision in progress may still have a living owner.
	Wait time.Duration
}

// Decide chooses the action.
func Decide(wanted Wanted, facts Facts, policy Policy) Decision {
	wait := remainingGrace(wanted, facts, policy)
	remove := policy.Destroy || !wanted.Installed
	switch status := facts.Status; {
	case facts.Suspension.Holds(facts.Now) && !policy.IncludeSuspended:
		return Decision{Action: report.None, Suspended: true}
	case policy.Rollback:
		return Decision{Action: report.Rollback, Wait: wait}
	case remove && (status == spec.Absent || status == spec.Uninstalled && wanted.KeepHistory):
		return Decision{Action: report.None}
	case remove:
		return Decision{Action: report.Uninstall, Wait: wait}
	case status.Gone():
		return Decision{Action: report.Install, AsInstall: true}
	case status == spec.Deployed && (facts.Differs || policy.Sync):
		return Decision{Action: report.Upgrade}
	case status == spec.Deployed && facts.Unverified:
		return Decision{Action: report.Verify}
	case status == spec.Deployed:
		return Decision{Action: report.None}
	default:
		couldHaveRun := status == spec.Uninstalling || status == spec.Superseded || status == spec.Unknown
		return Decision{Action: report.Recover, AsInstall: facts.NeverDeployed && !couldHaveRun, Wait: wait}
	}
}

// remainingGrace is the grace rule. A time in the future cannot stretch it past one grace of watching.
func remainingGrace(wanted Wanted, facts Facts, policy Policy) time.Duration {
	if !facts.Status.InProgress() || facts.Leased {
		return 0
	}
	grace := wanted.Timeout
	if facts.BeforeWait {
		grace *= 2
	}
	if policy.PendingGrace != nil {
		grace = *policy.PendingGrace
	}
	silence := max(facts.Now.Sub(facts.LastSignOfLife), facts.UnchangedFor)
	return max(grace-silence, 0)
}
