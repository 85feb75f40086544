package gate

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// definition is the body of a CRD.
type definition map[string]any

func (d definition) text(path ...string) string {
	text, _, _ := unstructured.NestedString(d, path...)
	return text
}

// version returns the first entry of spec.versions that has the value, or nil.
func (d definition) version(field string, value any) map[string]any {
	found, _, _ := unstructured.NestedFieldNoCopy(d, "spec", "versions")
	versions, _ := found.([]any)
	for _, item := range versions {
		if version, _ := item.(map[string]any); version[field] == value {
			return version
		}
	}
	return nil
}

// readable is the version to list custom resources in. The one that they are stored in needs no conversion webhook.
func (d definition) readable() map[string]any {
	if stored := d.version("storage", true); stored["served"] == true {
		return stored
	}
	return d.version("served", true)
}

func (d definition) resource() (schema.GroupVersionResource, error) {
	version, served := d.readable()["name"].(string)
	if !served {
		return schema.GroupVersionResource{}, fmt.Errorf("%s serves no version", d.text("metadata", "name"))
	}
	return schema.GroupVersionResource{Group: d.text("spec", "group"), Version: version, Resource: d.text("spec", "names", "plural")}, nil
}

func (d definition) keyOf(instance metav1.Object) manifest.Key {
	return manifest.Key{
		Group: d.text("spec", "group"), Kind: d.text("spec", "names", "kind"), Namespace: instance.GetNamespace(), Name: instance.GetName(),
	}
}

func schemaOf(version map[string]any) fieldSchema {
	return fieldSchema(version).child("schema").child("openAPIV3Schema")
}

// isOriginal reports whether a custom resource is one that no owner and no hook would make again, and that is not going anyway.
func isOriginal(instance metav1.Object) bool {
	isPlainHook := instance.GetAnnotations()["helm.sh/hook"] != "" && len(instance.GetFinalizers()) == 0
	return len(instance.GetOwnerReferences()) == 0 && instance.GetDeletionTimestamp() == nil && !isPlainHook
}

// InstancesOf finds the ownerless custom resources that would go with a live CRD.
func (g *Gate) InstancesOf(ctx context.Context, live map[string]any) *change.Collateral {
	crd := definition(live)
	resource, err := crd.resource()
	if err != nil {
		return &change.Collateral{Unknown: err.Error()}
	}
	list, err := g.Cluster.Metadata.Resource(resource).List(ctx, metav1.ListOptions{})
	if err != nil {
		return unlisted(err)
	}
	found := &change.Collateral{}
	for _, item := range list.Items {
		if isOriginal(&item) {
			found.Objects = append(found.Objects, change.Affected{Key: crd.keyOf(&item)})
		}
	}
	return found
}

// unlisted is the answer after a list of custom resources has failed. A CRD that was never established has none.
func unlisted(err error) *change.Collateral {
	if apierrors.IsNotFound(err) {
		return &change.Collateral{}
	}
	return &change.Collateral{Unknown: err.Error()}
}

// ErasedFields finds the fields that others' custom resources would lose if the release wrote wanted over a live CRD.
// It is nil, and sends no request, unless the schema loses a field.
func (g *Gate) ErasedFields(ctx context.Context, writer spec.ID, live, wanted map[string]any) *change.Collateral {
	crd, next := definition(live), definition(wanted)
	before := schemaOf(crd.readable())
	afters := []fieldSchema{schemaOf(next.version("name", crd.readable()["name"]))}
	if crd.text("spec", "conversion", "strategy") != "Webhook" && next.text("spec", "conversion", "strategy") != "Webhook" {
		afters = append(afters, schemaOf(next.version("storage", true))) // the next write stores the same fields under it
	}
	afters = slices.DeleteFunc(afters, func(after fieldSchema) bool { return after == nil || !narrows(before, after) })
	resource, err := crd.resource()
	if len(afters) == 0 || err != nil {
		return nil
	}
	list, err := g.Cluster.Dynamic.Resource(resource).List(ctx, metav1.ListOptions{})
	if err != nil {
		return unlisted(err)
	}
	found := &change.Collateral{}
	for _, item := range list.Items {
		if !isOriginal(&item) || change.ReleaseOf(item.GetAnnotations()) == (spec.ID{Namespace: writer.Namespace, Name: writer.Name}) {
			continue
		}
		var paths []string
		for _, after := range afters {
			paths = append(paths, erasedFromResource(item.Object, before, after)...)
		}
		slices.Sort(paths)
		for _, path := range slices.Compact(paths) {
			found.Objects = append(found.Objects, change.Affected{Key: crd.keyOf(&item), Field: path})
		}
	}
	return found
}
