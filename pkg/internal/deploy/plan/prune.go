package plan

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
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

func (p *Planner) ownerLabelsOf(state *spec.State, release *spec.Release, id spec.ID) storage.OwnerLabels {
	labels := storage.OwnerLabels{Owner: p.Policy.Owner, Scope: scopeOf(state, ""), Entry: storage.LabelValue(state.Entry)}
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
	labels, gone := found.OwnerLabels, found.Status.Gone() && !found.Leased
	if labels.Owner != owner || labels.Scope != scopeOf(state, "") && labels.Scope != scopeOf(state, fallbackNamespace) || gone {
		return notOurs
	}
	// From a narrower start, the run cannot see whether the release has moved to a file outside it.
	declared, covered := false, labels.Entry == storage.LabelValue(state.Entry)
	for _, file := range state.Files {
		key := storage.LabelValue(file.Key)
		if key == labels.File && (file.Skipped || file.Incomplete) {
			return unloaded
		}
		// A file that yields no release at all is more likely a broken template than a wish.
		declared = declared || key == labels.File && slices.ContainsFunc(state.Releases, func(release *spec.Release) bool { return release.File == file })
		covered = covered || key == labels.Entry && !file.Skipped
	}
	if !declared || !covered {
		return unloaded
	}
	return left
}

// findUndeclared adds a step for each release of the owner's that has left the files.
func (p *Planner) findUndeclared(ctx context.Context, plan *Plan) error {
	declared, sources, err := p.declared(plan)
	if err != nil {
		return err
	}
	var undeclared []Step
	seen := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		ids, err := p.owned(ctx, sources[name], name, declared)
		if err != nil {
			return fmt.Errorf("find the releases of owner %s: %w", p.Policy.Owner, err)
		}
		for _, id := range ids {
			step, err := p.undeclaredStep(ctx, plan.State, sources[name].Resolve(id), sources[name], declared)
			if err != nil {
				return fmt.Errorf("release %s of owner %s: %w", id, p.Policy.Owner, err)
			}
			// Two contexts may lead to one cluster.
			if step != nil && !seen[step.Found.UID] {
				seen[step.Found.UID] = true
				undeclared = append(undeclared, *step)
			}
		}
	}
	// Their needs are no longer known, but what was installed last is least likely to be needed.
	slices.SortStableFunc(undeclared, func(a, b Step) int {
		return cmp.Or(b.Found.FirstDeployed.Compare(a.Found.FirstDeployed), cmp.Compare(a.ID.String(), b.ID.String()))
	})
	plan.Steps = append(plan.Steps, undeclared...)
	nameSteps(plan.Steps)
	return nil
}

// declarations holds, by namespace and name, the contexts in which the files declare a release.
// An empty namespace stands for a release whose context this kubeconfig lacks.
type declarations map[spec.ID][]string

// declared returns all that the files declare, selected or not, and the clusters that the run works on.
func (p *Planner) declared(plan *Plan) (declarations, map[string]Cluster, error) {
	declared := declarations{}
	for _, release := range plan.State.Releases {
		id := release.ID
		if source, err := p.Clusters(id.Context); err == nil {
			id = source.Resolve(id)
		}
		place := spec.ID{Namespace: id.Namespace, Name: id.Name}
		declared[place] = append(declared[place], id.Context)
	}
	sources := map[string]Cluster{}
	for _, step := range plan.Steps {
		sources[step.ID.Context] = step.cluster
	}
	if len(sources) == 0 {
		source, err := p.Clusters(plan.State.Context)
		if err != nil {
			return nil, nil, err
		}
		sources[source.Resolve(spec.ID{}).Context] = source
	}
	return declared, sources, nil
}

func (p *Planner) owned(ctx context.Context, source Cluster, context string, declared declarations) ([]spec.ID, error) {
	ids, err := source.Owned(ctx, "", p.Policy.Owner)
	if !apierrors.IsForbidden(err) {
		return ids, err
	}
	var namespaces []string
	for place, contexts := range declared {
		if slices.Contains(contexts, context) {
			namespaces = append(namespaces, place.Namespace)
		}
	}
	slices.Sort(namespaces)
	namespaces = slices.Compact(namespaces)
	p.Log.Warn(fmt.Sprintf("without the RBAC permission to list releases in all namespaces, those that have left the file are looked for only in: %s", shortList(namespaces)))
	for _, namespace := range namespaces {
		found, err := source.Owned(ctx, namespace, p.Policy.Owner)
		if err != nil && !apierrors.IsForbidden(err) {
			return nil, err
		}
		ids = append(ids, found...)
	}
	return ids, nil
}

// undeclaredStep returns nil for a release that is declared, or not this run's business.
func (p *Planner) undeclaredStep(ctx context.Context, state *spec.State, id spec.ID, source Cluster, declared declarations) (*Step, error) {
	contexts := declared[spec.ID{Namespace: id.Namespace, Name: id.Name}]
	if slices.Contains(contexts, id.Context) || declared[spec.ID{Name: id.Name}] != nil {
		return nil, nil
	}
	history, err := source.Observe(ctx, id)
	if err != nil {
		return nil, err
	}
	found := judge(state, p.Policy.Owner, source.Resolve(spec.ID{}).Namespace, history.Summary)
	if found == notOurs || slices.ContainsFunc(contexts, func(context string) bool { return p.mayBeSame(ctx, context, id, history.UID) }) {
		return nil, nil
	}
	step := &Step{ID: id, Undeclared: true, Found: history.Summary, cluster: source, Release: &spec.Release{
		ID: id, Enabled: true, Options: spec.Options{Timeout: spec.DefaultTimeout, DeleteTimeout: spec.DefaultTimeout},
	}}
	step.Decision.Action = report.None
	switch {
	case found == unloaded && !p.Policy.PruneUnloaded:
		step.Reason = "its file is not loaded or has no releases; --prune-unloaded uninstalls it"
	case !p.Policy.Prune:
		step.Reason = "no longer in the file; --prune uninstalls it"
	case state.Narrowed:
		step.Reason = "no longer in the file; a run with selectors does not prune"
	default:
		*step = p.builder(*step, history, expectedState{}).build(ctx)
	}
	return step, nil
}

// mayBeSame reports whether a release that is declared in another context may be the very one with this record.
func (p *Planner) mayBeSame(ctx context.Context, context string, id spec.ID, uid string) bool {
	source, err := p.Clusters(context)
	if err != nil {
		return true
	}
	history, err := source.Observe(ctx, id)
	return err != nil || history.UID == uid
}
