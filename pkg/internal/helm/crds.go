package helm

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kubewait "k8s.io/apimachinery/pkg/util/wait"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/kube/wait"
	"github.com/helmright/helmright/pkg/internal/spec"
)

const definitionTimeout = time.Minute

func isDefinition(object Object) bool {
	return object.APIVersion == "apiextensions.k8s.io/v1" && object.Kind == "CustomResourceDefinition"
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

// Defined lists the resources that the CRDs among objects bring.
func Defined(objects []Object) []kube.Resource {
	var resources []kube.Resource
	for _, object := range objects {
		if !isDefinition(object) {
			continue
		}
		definition, err := definitionOf(object.Body)
		if err != nil {
			continue // the server will say what is wrong with it
		}
		for _, version := range definition.Spec.Versions {
			if s := definition.Spec; version.Served {
				resources = append(resources, kube.Resource{
					GroupVersionResource: schema.GroupVersionResource{Group: s.Group, Version: version.Name, Resource: s.Names.Plural},
					Kind:                 s.Names.Kind, Namespaced: s.Scope == apiextensions.NamespaceScoped, Listable: true,
				})
			}
		}
	}
	return resources
}

// awaitDefinitions waits until the cluster serves what the CRDs define, since the next object
// or the next release may use it.
func (w *Writer) awaitDefinitions(ctx context.Context, definitions []Object) error {
	if len(definitions) == 0 {
		return nil
	}
	defined := Defined(definitions)
	return w.wait(ctx, definitionTimeout, func(ctx context.Context, waiter wait.Waiter) error {
		served := func(apis *kube.APIs) bool {
			return !slices.ContainsFunc(defined, func(resource kube.Resource) bool {
				_, ok := apis.Resource(resource.GroupVersionKind())
				return !ok
			})
		}
		if err := waiter.Ready(ctx, targetsOf(definitions), false); err != nil {
			return err
		}
		err := kubewait.PollUntilContextCancel(ctx, 100*time.Millisecond, true, func(ctx context.Context) (bool, error) {
			apis, err := w.Cluster.APIsSince(ctx, time.Now())
			return err == nil && served(apis), err
		})
		if ctx.Err() != nil && err != nil {
			return fmt.Errorf("the cluster does not yet serve what %s defines: %w", definitions[0].Key(), context.Cause(ctx))
		}
		return err
	})
}

// FolderObject is an object of a chart's crds/ folder that is missing from the cluster or differs there.
type FolderObject struct {
	Object
	// Before is nil if it is missing. Before and After hold only what can be compared.
	Before *manifest.Object
	After  manifest.Object
	live   *unstructured.Unstructured
}

// CompareFolder compares the objects of crds/ with the cluster's. No record lists them,
// so a CRD's whole spec counts: a field that the chart has dropped is a difference too.
func (c *Client) CompareFolder(ctx context.Context, objects []Object) ([]FolderObject, error) {
	objects = Distinct(objects)
	found, err := c.Live(ctx, objects)
	if err != nil {
		return nil, err
	}
	var differing []FolderObject
	for i, object := range objects {
		if found[i] == nil {
			differing = append(differing, FolderObject{Object: object, After: object.Object})
			continue
		}
		if !isDefinition(object) {
			continue
		}
		before, after, err := comparableDefinitions(found[i].Object, object.Body)
		if err != nil {
			return nil, fmt.Errorf("%s in %s: %w", object.Key(), object.Source, err)
		}
		if !reflect.DeepEqual(before, after) {
			differing = append(differing, FolderObject{object, new(manifest.FromBody(before)), manifest.FromBody(after), found[i]})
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
		shown.Labels, shown.Annotations = sameKeys(definition.Labels, wanted.Labels), sameKeys(definition.Annotations, wanted.Annotations)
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

// writeFolder creates what is missing from crds/ and, with upgradeCRDs, updates the rest. It never deletes.
func (w *Writer) writeFolder(ctx context.Context, objects []Object) error {
	differing, err := w.CompareFolder(ctx, objects)
	if err != nil {
		return err
	}
	var written []Object
	for _, object := range differing {
		switch {
		case object.Before == nil:
			// Another release may bring the same CRD at the same time.
			if _, err = w.create(ctx, object.Object, bodyOf(object.Object)); apierrors.IsAlreadyExists(err) {
				err = nil
			}
		case w.Options.UpgradeCRDs:
			m := merge{kind: object.groupVersionKind(), good: object.Before.Body, wanted: object.After.Body, live: object.live.Object}
			if err = w.patch(ctx, object.Object, m); err != nil {
				err = &refusal{verb: "update", object: object.Object, err: err}
			}
		default:
			continue
		}
		if err != nil {
			return err
		}
		if isDefinition(object.Object) {
			written = append(written, object.Object)
		}
	}
	return w.awaitDefinitions(ctx, written)
}

// WritesFolder reports whether a deploy with these options touches the chart's crds/.
func WritesFolder(options spec.Options, install bool) bool {
	return !options.SkipCRDs && (install || options.UpgradeCRDs)
}
