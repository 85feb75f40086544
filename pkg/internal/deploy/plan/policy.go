package plan

import (
	"github.com/helmright/helmright/pkg/internal/deploy/decide"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
)

// Policy is what the command line says about planning. Saved plans store it, so its JSON names are a stored format.
type Policy struct {
	decide.Policy
	// IncludeTests counts test hooks as objects of the release.
	IncludeTests bool `json:"includeTests,omitempty"`
	// PurgeRecords has an uninstall delete the records alone.
	PurgeRecords bool `json:"purgeRecords,omitempty"`
	// CheckOwners warns of added objects that exist already. A write finds that out by itself.
	CheckOwners bool `json:"-"`
	// Owner goes into the releases' owner labels. Prune uninstalls those of its releases that have left their
	// file, and PruneUnloaded those whose file is not part of the run too.
	Owner         string `json:"owner,omitempty"`
	Prune         bool   `json:"prune,omitempty"`
	PruneUnloaded bool   `json:"pruneUnloaded,omitempty"`
}

// Removes reports whether the run wants the release gone, whether or not it is there.
func (p Policy) Removes(step Step) bool { return p.Destroy || !step.Release.Installed }

// Tolerates reports whether the run goes on past an error in observing a release. A purge needs no readable record.
func (p Policy) Tolerates(err error) bool { return p.PurgeRecords && storage.Unreadable(err) }

// FiresSyncHooks reports whether the release file's presync and postsync hooks surround the run's writes.
func (p Policy) FiresSyncHooks() bool { return !p.Destroy }

// FiresPreApply reports whether the release file's preapply hooks precede the run's writes.
func (p Policy) FiresPreApply() bool { return !p.Destroy && !p.Sync }
