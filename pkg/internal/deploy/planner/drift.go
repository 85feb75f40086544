package planner

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/drift"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// findDrift compares the live objects with the stored release, leaving out those that are about to go.
func (d *drafter) findDrift(ctx context.Context, rendered *render.Rendered) error {
	if !d.Options.DetectDrift {
		return nil
	}
	parser := d.parser(d.served)
	stream, _ := d.history.Baseline()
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
	rules, err := d.cluster.Objects.DriftRules(ctx, d.Options, stored)
	if err != nil {
		return err
	}
	rules = slices.Concat(rules, d.Options.IgnoreChanges, d.keptPasswords)
	stored = slices.DeleteFunc(kube.Distinct(stored), func(object kube.Object) bool {
		return object.Name == "" || drift.Ignored(object.Object, rules)
	})
	live, err := d.cluster.Objects.GetLabelled(ctx, stored, helm.ManagedByHelm)
	if err != nil {
		return err
	}
	definitions := map[kube.Resource]map[string]any{}
	var found, meant []manifest.Object
	details := map[manifest.Key]string{}
	readings := make([]kube.Reading, len(stored))
	for i, object := range stored {
		readings[i].Live = live[i]
		if live[i] == nil {
			if !deletesItself(object) {
				meant = append(meant, object.Object)
				details[object.Key()] = drift.Deleted
			}
			continue
		}
		object.Body = helm.OwnedBy(d.ID, object).Object
		written, seen, drifted := d.compareLive(ctx, object, live[i].Object, rules, definitions)
		added := d.findAdditions(object.Object, live[i].Object, rules)
		if drifted || len(added) > 0 {
			seen = drift.WithEdits(seen, added)
			d.cluster.Objects.LearnCredentials(d.ID.Name, seen)
			found = append(found, manifest.FromBody(seen.Body))
			meant = append(meant, manifest.FromBody(written.Body))
			details[object.Key()] = drift.Authors(written, seen, live[i].Object)
		}
	}
	d.remember(stored, readings)
	d.Drift = d.changes(change.Drift, found, meant)
	for i, c := range d.Drift {
		d.Drift[i].Facts.EditedBy = details[c.Key]
	}
	return nil
}

// findAdditions returns what people have added where that is drift, and notes the rest.
func (d *drafter) findAdditions(stored manifest.Object, live map[string]any, rules []spec.DriftRule) []drift.Edit {
	additions := drift.Additions(stored, live, rules)
	for _, added := range additions {
		if !added.IsDrift {
			d.Facts.Live.Additions = append(d.Facts.Live.Additions,
				plan.Addition{Object: stored.Key(), Field: added.Field(), Author: added.Author, InList: added.Wanted != nil})
		}
	}
	return drift.AddedDrift(additions)
}

// compareLive returns an object as far as the server can store it, and the same with its drift.
// definitions holds the CRDs that were asked for, with nil for one that could not be read.
func (d *drafter) compareLive(ctx context.Context, object kube.Object, live map[string]any, rules []spec.DriftRule,
	definitions map[kube.Resource]map[string]any,
) (written, seen manifest.Object, drifted bool) {
	if object.BuiltInType() == nil {
		// Only a custom resource that differs costs a request for its CRD.
		if _, differs := drift.CompareStorable(object.Object, live, rules); !differs {
			return object.Object, object.Object, false
		}
		if _, asked := definitions[object.Resource]; !asked {
			definitions[object.Resource] = d.definitionOf(ctx, object.Resource)
		}
		if written, ok := drift.Storable(object.Object, definitions[object.Resource]); ok {
			seen, drifted = drift.CompareStorable(written, live, rules)
			return written, seen, drifted
		}
	}
	seen, drifted = drift.Compare(object.Object, live, rules)
	return object.Object, seen, drifted
}

// definitionOf reads a resource's CRD. It is nil for an aggregated API, and for a user who may not read CRDs.
func (d *drafter) definitionOf(ctx context.Context, resource kube.Resource) map[string]any {
	definition := kube.Object{Object: manifest.Object{
		APIVersion: "apiextensions.k8s.io/v1", Kind: "CustomResourceDefinition", Name: resource.GroupResource().String(),
	}}
	definition.Resource, _ = d.served.Resource(definition.GroupVersionKind())
	found, err := d.cluster.Objects.GetAll(ctx, []kube.Object{definition})
	if err != nil || found[0] == nil {
		return nil
	}
	return found[0].Object
}

// deletesItself reports whether the object is a Job that Kubernetes removes once it has ended.
func deletesItself(object kube.Object) bool {
	lifetime, _, _ := unstructured.NestedFieldNoCopy(object.Body, "spec", "ttlSecondsAfterFinished")
	return object.Kind == "Job" && lifetime != nil
}
