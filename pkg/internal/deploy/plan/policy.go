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
	// ProtectData stops a run that would destroy data, as every release's protectData would. AllowDataLoss lifts both.
	ProtectData   bool `json:"protectData,omitempty"`
	AllowDataLoss bool `json:"allowDataLoss,omitempty"`
	// CheckOwners looks for added objects that exist already, and warns of failures that it foresees. A write finds those by itself.
	CheckOwners bool `json:"-"`
	// Owner goes into the releases' owner labels. Prune uninstalls those of its releases that have left their
	// file, and PruneUnloaded those whose file is not part of the run too.
	Owner         string `json:"owner,omitempty"`
	Prune         bool   `json:"prune,omitempty"`
	PruneUnloaded bool   `json:"pruneUnloaded,omitempty"`
	// PruneLast prunes only once every other release has succeeded.
	PruneLast bool `json:"pruneLast,omitempty"`
}

// Removes reports whether the run wants the release gone, whether or not it is there.
func (p Policy) Removes(step Step) bool { return p.Destroy || !step.Release.Installed && !p.Rollback }

// Tolerates reports whether the run goes on past an error in observing a release. A purge needs no readable record.
func (p Policy) Tolerates(err error) bool { return p.PurgeRecords && storage.Unreadable(err) }

// FiresSyncHooks reports whether the release file's presync and postsync hooks surround the run's writes.
func (p Policy) FiresSyncHooks() bool { return !p.Destroy && !p.Rollback }

// FiresPreApply reports whether the release file's preapply hooks precede the run's writes.
func (p Policy) FiresPreApply() bool { return p.FiresSyncHooks() && !p.Sync }
