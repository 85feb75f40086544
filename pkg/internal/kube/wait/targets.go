package wait

import "github.com/helmright/helmright/pkg/internal/kube"

// TargetOf names an object of a manifest.
func TargetOf(object kube.Object) Target {
	return Target{Resource: object.Resource.GroupVersionResource, Kind: object.Kind, Namespace: object.Namespace, Name: object.Name}
}

// TargetsOf leaves out the objects that have yet to be given a generated name.
func TargetsOf(objects []kube.Object) []Target {
	targets := make([]Target, 0, len(objects))
	for _, object := range objects {
		if object.Name != "" {
			targets = append(targets, TargetOf(object))
		}
	}
	return targets
}
