package planner

import (
	"slices"

	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// scopeOf includes a namespace that the files did not choose, as one file is often deployed to many:
// that of -n, or else fallback, which is the context's own.
func scopeOf(state *spec.State, fallback string) string {
	switch {
	case state.Namespace != "":
		return storage.LabelValue(state.Environment + "/" + state.Namespace)
	case fallback != "":
		return storage.LabelValue(state.Environment + "@" + fallback)
	}
	return storage.LabelValue(state.Environment)
}

func ownerLabelsOf(state *spec.State, owner string, release *spec.Release, id spec.ID) storage.OwnerLabels {
	labels := storage.OwnerLabels{Owner: owner, Scope: scopeOf(state, ""), Entry: storage.LabelValue(state.Entry)}
	if release.Namespace == "" {
		labels.Scope = scopeOf(state, id.Namespace)
	}
	if release.File != nil {
		labels.File = storage.LabelValue(release.File.Key)
	}
	return labels
}

// verdict is what becomes of a release that has owner labels and that the files do not declare.
type verdict int

const (
	// notOurs is not even listed.
	notOurs verdict = iota
	// unloaded was declared by a file that this run has not read in full.
	unloaded
	// left has certainly left the files.
	left
)

// judge is the rule of pruning.
func judge(state *spec.State, owner, fallbackNamespace string, found storage.Summary) verdict {
	// A prune that was killed just before it deleted the records has left them uninstalled.
	gone := found.Status.Gone() && !found.Leased
	labels := found.OwnerLabels
	if labels.Owner != owner || labels.Scope != scopeOf(state, "") && labels.Scope != scopeOf(state, fallbackNamespace) || gone {
		return notOurs
	}
	// From a narrower start, the run cannot see whether the release has moved to a file outside it.
	covered := labels.Entry == storage.LabelValue(state.Entry)
	declared := false
	for _, file := range state.Files {
		key := storage.LabelValue(file.Key)
		if key == labels.File && (file.Skipped || file.Incomplete) {
			return unloaded
		}
		// A file that yields no release at all is more likely a broken template than a wish.
		inFile := func(release *spec.Release) bool { return release.File == file }
		declared = declared || key == labels.File && slices.ContainsFunc(state.Releases, inFile)
		covered = covered || key == labels.Entry && !file.Skipped
	}
	if !declared || !covered {
		return unloaded
	}
	return left
}
