package drift

import (
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

// Storable returns a custom resource without the fields that the schema in its CRD would drop.
// ok is false if the CRD, which may be nil, has no schema for it.
func Storable(object manifest.Object, crd map[string]any) (_ manifest.Object, ok bool) {
	var definition apiextensionsv1.CustomResourceDefinition
	if runtime.DefaultUnstructuredConverter.FromUnstructured(crd, &definition) != nil {
		return object, false
	}
	if definition.Spec.PreserveUnknownFields {
		return object, true
	}
	for _, version := range definition.Spec.Versions {
		if definition.Spec.Group+"/"+version.Name != object.APIVersion || version.Schema == nil || version.Schema.OpenAPIV3Schema == nil {
			continue
		}
		var properties apiextensions.JSONSchemaProps
		if apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(version.Schema.OpenAPIV3Schema, &properties, nil) != nil {
			break
		}
		schema, err := structural.NewStructural(&properties)
		if err != nil {
			break
		}
		body := runtime.DeepCopyJSON(object.Body)
		pruning.Prune(body, schema, true)
		return withBody(object, body), true
	}
	return object, false
}
