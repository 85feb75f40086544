// Package lifecycle knows when Kubernetes deprecates and removes the versions of its own APIs. It does no I/O.
package lifecycle

import (
	"sync"

	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
)

// Lifecycle is the end of one version of a kind. The releases are minor versions of Kubernetes 1, or 0 for none.
type Lifecycle struct {
	Deprecated, Removed int
	// Replacement is the apiVersion that takes its place, or is empty if the kind has no successor.
	Replacement string
}

// unknownToLibraries has the kinds whose types the linked libraries do not have, or no longer have.
var unknownToLibraries = map[string]Lifecycle{
	"extensions/v1beta1 PodSecurityPolicy":        {11, 16, ""},
	"policy/v1beta1 PodSecurityPolicy":            {21, 25, ""},
	"autoscaling/v2beta1 HorizontalPodAutoscaler": {22, 25, "autoscaling/v2"},
	"autoscaling/v2beta2 HorizontalPodAutoscaler": {23, 26, "autoscaling/v2"},
	"apiregistration.k8s.io/v1beta1 APIService":   {19, 22, "apiregistration.k8s.io/v1"},
	"batch/v2alpha1 CronJob":                      {21, 21, "batch/v1"},
	"settings.k8s.io/v1alpha1 PodPreset":          {20, 20, ""},
}

var types = sync.OnceValue(func() *runtime.Scheme {
	all := runtime.NewScheme()
	_ = scheme.AddToScheme(all) // these fail only for a type that is registered twice
	_ = apiextensions.AddToScheme(all)
	return all
})

// Of returns the lifecycle of a kind. It is zero for one that is current, or is not Kubernetes' own.
func Of(apiVersion, kind string) Lifecycle {
	typed, err := types().New(schema.FromAPIVersionAndKind(apiVersion, kind))
	if err != nil {
		return unknownToLibraries[apiVersion+" "+kind]
	}
	var found Lifecycle
	if api, ok := typed.(interface{ APILifecycleDeprecated() (int, int) }); ok {
		_, found.Deprecated = api.APILifecycleDeprecated()
	}
	if api, ok := typed.(interface{ APILifecycleRemoved() (int, int) }); ok {
		_, found.Removed = api.APILifecycleRemoved()
	}
	if api, ok := typed.(interface {
		APILifecycleReplacement() schema.GroupVersionKind
	}); ok {
		found.Replacement = api.APILifecycleReplacement().GroupVersion().String()
	}
	return found
}

// At returns the lifecycle of a kind, with the replacement that a release of Kubernetes still serves.
func At(apiVersion, kind string, minor int) Lifecycle {
	found := Of(apiVersion, kind)
	for found.Replacement != "" {
		next := Of(found.Replacement, kind)
		if !next.IsRemoved(minor) {
			break
		}
		found.Replacement = next.Replacement
	}
	return found
}

// IsRemoved reports whether a release of Kubernetes no longer serves the version.
func (l Lifecycle) IsRemoved(minor int) bool { return l.Removed > 0 && minor >= l.Removed }

// IsDeprecated reports whether a release of Kubernetes warns of the version.
func (l Lifecycle) IsDeprecated(minor int) bool { return l.Deprecated > 0 && minor >= l.Deprecated }
