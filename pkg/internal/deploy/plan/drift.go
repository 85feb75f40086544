package plan

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/drift"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/ui/diff"
)

// findDrift compares the live objects with the stored release, leaving out those that are about to go.
func (b *stepBuilder) findDrift(ctx context.Context, rendered *render.Rendered) error {
	if !b.Release.Options.DetectDrift {
		return nil
	}
	parser := b.cluster.Parser(b.served, b.ID.Namespace)
	stream, _ := b.history.Baseline()
	stored, err := parser.Stored(stream)
	if err != nil {
		return err
	}
	if stream != rendered.Manifest {
		wanted, err := parser.Wanted(rendered.Manifest)
		if err != nil {
			return err
		}
		stays := kube.Keys(wanted)
		stored = slices.DeleteFunc(stored, func(object kube.Object) bool { return !stays[object.Key()] })
	}
	rules, err := b.cluster.DriftRules(ctx, b.Release.Options, stored)
	if err != nil {
		return err
	}
	stored = slices.DeleteFunc(kube.Distinct(stored), func(object kube.Object) bool {
		return object.Name == "" || drift.Ignored(object.Object, rules)
	})
	live, err := b.cluster.GetAll(ctx, stored)
	if err != nil {
		return err
	}
	var found, meant []manifest.Object
	for i, object := range stored {
		written := object.Object
		written.Body = helm.OwnedBy(b.ID, object).Object
		if live[i] == nil {
			if !deletesItself(object) {
				meant = append(meant, object.Object)
			}
		} else if seen, drifted := drift.Compare(written, live[i].Object, rules); drifted {
			found, meant = append(found, manifest.FromBody(seen.Body)), append(meant, manifest.FromBody(written.Body))
		}
	}
	b.Drift = diff.Compare(found, meant)
	return nil
}

// deletesItself reports whether the object is a Job that Kubernetes removes once it has ended.
func deletesItself(object kube.Object) bool {
	lifetime, _, _ := unstructured.NestedFieldNoCopy(object.Body, "spec", "ttlSecondsAfterFinished")
	return object.Kind == "Job" && lifetime != nil
}
