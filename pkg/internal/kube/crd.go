package kube

import (
	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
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
