package plan

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/kube/drift"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/ui/diff"
)

// findDrift compares the live objects with the stored release, leaving out those that are about to go.
func (e *examination) findDrift(ctx context.Context, rendered *helm.Rendered) error {
	if !e.Release.Options.DetectDrift {
		return nil
	}
	reader := e.cluster.Reader(e.served, e.ID.Namespace)
	stream, _ := e.history.Baseline()
	stored, err := reader.Stored(stream)
	if err != nil {
		return err
	}
	if stream != rendered.Manifest {
		wanted, err := reader.Wanted(rendered.Manifest)
		if err != nil {
			return err
		}
		stays := keysOf(wanted)
		stored = slices.DeleteFunc(stored, func(object helm.Object) bool { return !stays[object.Key()] })
	}
	rules, err := e.cluster.DriftRules(ctx, e.Release.Options, stored)
	if err != nil {
		return err
	}
	stored = slices.DeleteFunc(helm.Distinct(stored), func(object helm.Object) bool {
		return object.Name == "" || drift.Ignored(object.Object, rules)
	})
	live, err := e.cluster.Live(ctx, stored)
	if err != nil {
		return err
	}
	var found, meant []manifest.Object
	for i, object := range stored {
		written := object.Object
		written.Body = object.OwnedBy(e.ID).Object
		if live[i] == nil {
			if !deletesItself(object) {
				meant = append(meant, object.Object)
			}
		} else if seen, drifted := drift.Compare(written, live[i].Object, rules); drifted {
			found, meant = append(found, manifest.FromBody(seen.Body)), append(meant, manifest.FromBody(written.Body))
		}
	}
	e.Drift = diff.Compare(found, meant)
	return nil
}

// deletesItself reports whether the object is a Job that Kubernetes removes once it has ended.
func deletesItself(object helm.Object) bool {
	lifetime, _, _ := unstructured.NestedFieldNoCopy(object.Body, "spec", "ttlSecondsAfterFinished")
	return object.Kind == "Job" && lifetime != nil
}
