package kube

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

// CRDChange is a CRD, or an object that comes with CRDs, that is missing from the cluster or differs there.
type CRDChange struct {
	Object
	// Before is nil if it is missing or being deleted. Before and After hold only what can be compared.
	Before *manifest.Object
	After  manifest.Object
	Live   *unstructured.Unstructured
}

// CRDComparison is how a set of CRDs stands to the cluster's.
type CRDComparison struct {
	Differing []CRDChange
	// Live is the LiveDigest of the objects as they were compared.
	Live string
}

// CompareCRDs compares objects whose earlier versions are not on record with the cluster's,
// so a CRD's whole spec counts: a field that the chart has dropped is a difference too.
func (r Reader) CompareCRDs(ctx context.Context, objects []Object) (CRDComparison, error) {
	objects = firstCopies(objects)
	changes := make([]*CRDChange, len(objects))
	versions := make([]string, len(objects))
	errs := make([]error, len(objects))
	Parallel(len(objects), func(i int) {
		live, err := r.Get(ctx, objects[i])
		if err != nil {
			errs[i] = err
			return
		}
		if live != nil {
			versions[i] = versionOf(live)
		}
		changes[i], errs[i] = compareCRD(objects[i], live)
	})
	comparison := CRDComparison{Live: digestOf(versions)}
	for i, change := range changes {
		if errs[i] != nil {
			return CRDComparison{}, errs[i]
		}
		if change != nil {
			comparison.Differing = append(comparison.Differing, *change)
		}
	}
	return comparison, nil
}

// LiveDigest changes whenever one of the objects is written, created or deleted. It reads only their metadata.
// An object that cannot be read counts as deleted.
func (r Reader) LiveDigest(ctx context.Context, objects []Object) string {
	objects = firstCopies(objects)
	versions := make([]string, len(objects))
	Parallel(len(objects), func(i int) {
		object := objects[i]
		if !object.Addressable() {
			return
		}
		client := r.cluster.Metadata.Resource(object.Resource.GroupVersionResource).Namespace(object.Namespace)
		// The server's cache has the object decoded already, which for a large CRD takes most of the time. It may lag a moment.
		live, err := client.Get(ctx, object.Name, metav1.GetOptions{ResourceVersion: "0"})
		if err == nil {
			versions[i] = versionOf(live)
		}
	})
	return digestOf(versions)
}

func versionOf(live metav1.Object) string {
	return string(live.GetUID()) + "/" + live.GetResourceVersion()
}

func digestOf(versions []string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(versions, " "))))
}

// firstCopies keeps what Helm installs of an object that is given twice, so a chart's own wins over its subcharts'.
func firstCopies(objects []Object) []Object {
	seen := map[manifest.Key]bool{}
	return slices.DeleteFunc(slices.Clone(objects), func(object Object) bool {
		repeated := seen[object.Key()]
		seen[object.Key()] = true
		return repeated
	})
}

// compareCRD returns nil if there is no difference.
func compareCRD(object Object, live *unstructured.Unstructured) (*CRDChange, error) {
	if live == nil || live.GetDeletionTimestamp() != nil {
		return &CRDChange{Object: object, After: object.Object, Live: live}, nil
	}
	if !object.IsCRD() || plainlySame(live.Object, object.Body) {
		return nil, nil
	}
	before, after, err := comparableDefinitions(live.Object, object.Body)
	if err != nil {
		return nil, fmt.Errorf("%s in %s: %w", object.Key(), object.Source, err)
	}
	if reflect.DeepEqual(before, after) {
		return nil, nil
	}
	return &CRDChange{object, new(manifest.FromBody(before)), manifest.FromBody(after), live}, nil
}

// plainlySame spares the decoding of the schemas, which are nearly all of a CRD, if the cluster has them just as the chart does.
func plainlySame(liveBody, wantedBody map[string]any) bool {
	liveVersions, liveRest := splitVersions(liveBody)
	wantedVersions, wantedRest := splitVersions(wantedBody)
	if !reflect.DeepEqual(liveVersions, wantedVersions) {
		return false
	}
	before, after, err := comparableDefinitions(liveRest, wantedRest)
	return err == nil && reflect.DeepEqual(before, after)
}

func splitVersions(body map[string]any) (versions any, rest map[string]any) {
	spec, _ := body["spec"].(map[string]any)
	restOfSpec := maps.Clone(spec)
	delete(restOfSpec, "versions")
	rest = maps.Clone(body)
	rest["spec"] = restOfSpec
	return spec["versions"], rest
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
