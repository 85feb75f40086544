package manifest

import (
	"reflect"
	"sync"

	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/kubernetes/scheme"
)

var builtInTypes = sync.OnceValue(func() map[schema.GroupVersionKind]reflect.Type {
	// Helm adds to client-go's own scheme, so reading that one would be a race.
	known := runtime.NewScheme()
	utilruntime.Must(scheme.AddToScheme(known))
	utilruntime.Must(apiextensions.AddToScheme(known))
	return known.AllKnownTypes()
})

// BuiltInType returns the Go type of a kind of Kubernetes' own, or nil for any other kind.
func (o Object) BuiltInType() reflect.Type {
	return builtInTypes()[schema.FromAPIVersionAndKind(o.APIVersion, o.Kind)]
}
