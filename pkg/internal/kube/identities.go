package kube

// Identities reads a manifest that was applied once, and gives only each object's type, namespace, name and resource.
func (r Parser) Identities(stream string) []Object {
	var objects []Object
	for _, identity := range r.cache.Identities(stream) {
		object := Object{Object: identity}
		resource, _, _ := r.apis.ResourceInAnyVersion(object.GroupVersionKind()) // without an answer it counts as not served
		object.place(resource, r.namespace)
		objects = append(objects, object)
	}
	return objects
}
