package plan

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/once"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/internal/ui/diff"
)

// UpdatesNamespace reports whether the step sets namespaceMetadata. That is a change, but by itself makes no revision.
func (s Step) UpdatesNamespace() bool { return len(s.NamespaceChanges) > 0 && !s.Decision.Suspended }

// ChangesCluster reports whether there is anything to show and to confirm.
func (s Step) ChangesCluster() bool { return s.Writes() || s.UpdatesNamespace() }

// AllChanges is the changes to the release's namespace, and then those to its objects.
func (s Step) AllChanges() []diff.Change {
	if !s.UpdatesNamespace() {
		return s.Changes
	}
	return slices.Concat(s.NamespaceChanges, s.Changes)
}

// namespaceID tells namespaces apart by server, since two contexts may lead to one.
type namespaceID struct{ server, name string }

func wantsNamespaceMetadata(release *spec.Release) bool {
	wanted := release.Options.NamespaceMetadata
	return release.Enabled && release.Installed && len(wanted.Labels)+len(wanted.Annotations) > 0
}

// planNamespaces sets NamespaceChanges, with one request for each namespace. The plan must not have been handed out yet.
func (p *Planner) planNamespaces(ctx context.Context, plan *Plan) error {
	if p.Policy.Destroy || p.Policy.Rollback {
		return nil
	}
	var (
		namespaces once.Map[namespaceID, *unstructured.Unstructured]
		reads      errgroup.Group
	)
	reads.SetLimit(maxExamined)
	touched := map[namespaceID]bool{}
	for i := range plan.Steps {
		step := &plan.Steps[i]
		if step.Err != nil || step.Decision.Suspended || !wantsNamespaceMetadata(step.Release) {
			continue
		}
		id := namespaceID{step.cluster.Server(), step.ID.Namespace}
		touched[id] = true
		reads.Go(func() error {
			live, err := namespaces.Do(ctx, id, func() (*unstructured.Unstructured, error) {
				return step.cluster.Get(ctx, kube.NamespaceObject(id.name))
			})
			if err != nil {
				step.Err = fmt.Errorf("namespaceMetadata: %w", err)
			} else {
				step.NamespaceChanges = compareNamespace(id.name, live, step.Release.Options.NamespaceMetadata)
			}
			return nil
		})
	}
	_ = reads.Wait() // none returns an error
	return p.checkNamespaceAgreement(plan.State, touched)
}

// compareNamespace looks only at the wanted keys, so that those of others are neither shown nor counted.
func compareNamespace(name string, live *unstructured.Unstructured, wanted spec.Metadata) []diff.Change {
	var before []manifest.Object
	if live != nil {
		before = namespaceWith(name, spec.Metadata{
			Labels: sharedKeys(live.GetLabels(), wanted.Labels), Annotations: sharedKeys(live.GetAnnotations(), wanted.Annotations),
		})
	}
	return diff.Compare(before, namespaceWith(name, wanted))
}

func sharedKeys(live, wanted map[string]string) map[string]string {
	maps.DeleteFunc(live, func(key, _ string) bool { _, isWanted := wanted[key]; return !isWanted })
	return live
}

func namespaceWith(name string, metadata spec.Metadata) []manifest.Object {
	namespace := unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Namespace"}}
	namespace.SetName(name)
	if len(metadata.Labels) > 0 {
		namespace.SetLabels(metadata.Labels)
	}
	if len(metadata.Annotations) > 0 {
		namespace.SetAnnotations(metadata.Annotations)
	}
	return []manifest.Object{manifest.FromBody(namespace.Object)}
}

// checkNamespaceAgreement looks at unselected releases too: else runs with different selectors would undo each other.
func (p *Planner) checkNamespaceAgreement(state *spec.State, touched map[namespaceID]bool) error {
	type key struct {
		namespace  namespaceID
		kind, name string
	}
	type setting struct {
		value string
		by    *spec.Release
	}
	settings := map[key]setting{}
	var errs []error
	check := func(release *spec.Release, namespace namespaceID, kind string, wanted map[string]string) {
		for _, name := range slices.Sorted(maps.Keys(wanted)) {
			if first, taken := settings[key{namespace, kind, name}]; !taken {
				settings[key{namespace, kind, name}] = setting{wanted[name], release}
			} else if first.value != wanted[name] {
				errs = append(errs, fmt.Errorf("%s: release %s wants the %s %s of namespace %s to be %q, and release %s at %s wants %q; "+
					"give both the same value in namespaceMetadata, or leave one out",
					release.Source, release.Name, kind, name, namespace.name, wanted[name], first.by.Name, first.by.Source, first.value))
			}
		}
	}
	for _, release := range state.Releases {
		if len(touched) == 0 || !wantsNamespaceMetadata(release) {
			continue
		}
		// A context that this kubeconfig lacks is not one of this run's.
		if cluster, err := p.Clusters(release.Context); err == nil {
			if id := (namespaceID{cluster.Server(), cluster.Resolve(release.ID).Namespace}); touched[id] {
				check(release, id, "label", release.Options.NamespaceMetadata.Labels)
				check(release, id, "annotation", release.Options.NamespaceMetadata.Annotations)
			}
		}
	}
	return errors.Join(errs...)
}
