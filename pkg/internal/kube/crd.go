package kube

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

// IsCRD reports whether the object is a CustomResourceDefinition.
func (o Object) IsCRD() bool {
	return o.APIVersion == "apiextensions.k8s.io/v1" && o.Kind == "CustomResourceDefinition"
}

// IsCustom reports whether the object is of a kind that Kubernetes does not bring itself.
func (o Object) IsCustom() bool {
	group := o.Key().Group
	return !scheme.Scheme.IsGroupRegistered(group) && group != apiextensions.GroupName && group != "apiregistration.k8s.io"
}

// definitionOf decodes a CRD and fills in the server's defaults.
func definitionOf(body map[string]any) (*apiextensions.CustomResourceDefinition, error) {
	var definition apiextensions.CustomResourceDefinition
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(body, &definition); err != nil {
		return nil, err
	}
	apiextensions.SetObjectDefaults_CustomResourceDefinition(&definition)
	return &definition, nil
}

// ResourcesDefinedBy lists the resources that the CRDs among objects bring.
func ResourcesDefinedBy(objects []Object) []Resource {
	var resources []Resource
	for _, object := range objects {
		if !object.IsCRD() {
			continue
		}
		// The schemas, which are nearly all of a CRD, are left undecoded.
		var definition struct {
			Spec struct {
				Group    string                                      `json:"group"`
				Names    apiextensions.CustomResourceDefinitionNames `json:"names"`
				Scope    apiextensions.ResourceScope                 `json:"scope"`
				Versions []struct {
					Name   string `json:"name"`
					Served bool   `json:"served"`
				} `json:"versions"`
			} `json:"spec"`
		}
		if runtime.DefaultUnstructuredConverter.FromUnstructured(object.Body, &definition) != nil {
			continue // the server will say what is wrong with it
		}
		s := definition.Spec
		for _, version := range s.Versions {
			if version.Served {
				resources = append(resources, Resource{
					GroupVersionResource: schema.GroupVersionResource{Group: s.Group, Version: version.Name, Resource: s.Names.Plural},
					Kind:                 s.Names.Kind, Namespaced: s.Scope == apiextensions.NamespaceScoped, Listable: true,
				})
			}
		}
	}
	return resources
}

// CRDChange is a CRD, or an object that comes with CRDs, that is missing from the cluster or differs there.
type CRDChange struct {
	Object
	// Before is nil if it is missing or being deleted. Before and After hold only what can be compared.
	Before *manifest.Object
	After  manifest.Object
	Live   *unstructured.Unstructured
}

// CompareCRDs compares objects whose earlier versions are not on record with the cluster's,
// so a CRD's whole spec counts: a field that the chart has dropped is a difference too.
func (r Reader) CompareCRDs(ctx context.Context, objects []Object) ([]CRDChange, error) {
	// Of two copies Helm installs the first, so a chart's own wins over its subcharts'.
	seen := map[manifest.Key]bool{}
	objects = slices.DeleteFunc(slices.Clone(objects), func(object Object) bool {
		repeated := seen[object.Key()]
		seen[object.Key()] = true
		return repeated
	})
	found, err := r.GetAll(ctx, objects)
	if err != nil {
		return nil, err
	}
	var differing []CRDChange
	for i, object := range objects {
		if found[i] == nil || found[i].GetDeletionTimestamp() != nil {
			differing = append(differing, CRDChange{Object: object, After: object.Object, Live: found[i]})
			continue
		}
		if !object.IsCRD() {
			continue
		}
		before, after, err := comparableDefinitions(found[i].Object, object.Body)
		if err != nil {
			return nil, fmt.Errorf("%s in %s: %w", object.Key(), object.Source, err)
		}
		if !reflect.DeepEqual(before, after) {
			differing = append(differing, CRDChange{object, new(manifest.FromBody(before)), manifest.FromBody(after), found[i]})
		}
	}
	return differing, nil
}

func comparableDefinitions(liveBody, wantedBody map[string]any) (before, after map[string]any, err error) {
	live, liveErr := definitionOf(liveBody)
	wanted, wantedErr := definitionOf(wantedBody)
	if err := errors.Join(liveErr, wantedErr); err != nil {
		return nil, nil, err
	}
	// Operators and certificate injectors fill these in after the chart.
	if given, _, _ := unstructured.NestedFieldNoCopy(wantedBody, "spec", "conversion"); given == nil {
		wanted.Spec.Conversion = live.Spec.Conversion
	} else if ours, theirs := webhookOf(wanted), webhookOf(live); ours != nil && theirs != nil && len(ours.CABundle) == 0 {
		ours.CABundle = theirs.CABundle
	}
	project := func(definition *apiextensions.CustomResourceDefinition) (map[string]any, error) {
		shown := apiextensions.CustomResourceDefinition{TypeMeta: wanted.TypeMeta, Spec: definition.Spec}
		shown.Name = wanted.Name
		shown.Labels = sameKeys(definition.Labels, wanted.Labels)
		shown.Annotations = sameKeys(definition.Annotations, wanted.Annotations)
		body, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&shown)
		delete(body, "status")
		return body, err
	}
	before, liveErr = project(live)
	after, wantedErr = project(wanted)
	return before, after, errors.Join(liveErr, wantedErr)
}

func webhookOf(definition *apiextensions.CustomResourceDefinition) *apiextensions.WebhookClientConfig {
	if webhook := definition.Spec.Conversion.Webhook; webhook != nil {
		return webhook.ClientConfig
	}
	return nil
}

func sameKeys(entries, like map[string]string) map[string]string {
	entries = maps.Clone(entries)
	maps.DeleteFunc(entries, func(key, _ string) bool {
		_, ok := like[key]
		return !ok
	})
	return entries
}
