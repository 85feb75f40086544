package objects

import (
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/report"
)

// podTemplates says where the kinds whose pods are replaced on a change have their template.
var podTemplates = map[string][]string{
	"Deployment": {"spec", "template"}, "StatefulSet": {"spec", "template"}, "DaemonSet": {"spec", "template"},
	"Rollout": {"spec", "template"},
}

// Effects gives the effects of a change that its two sides alone show.
func Effects(before, after manifest.Object) report.Effects {
	if path, rolls := podTemplates[after.Kind]; rolls && !reflect.DeepEqual(field(before.Body, path...), field(after.Body, path...)) {
		return report.Restarts
	}
	if !reflect.DeepEqual(before.Body, after.Body) && reflect.DeepEqual(withoutLabels(before.Body), withoutLabels(after.Body)) {
		return report.LabelsOnly
	}
	return 0
}

func field(body map[string]any, path ...string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(body, path...)
	return value
}

func withoutLabels(body map[string]any) map[string]any {
	metadata, _ := body["metadata"].(map[string]any)
	body, metadata = maps.Clone(body), maps.Clone(metadata)
	delete(metadata, "labels")
	body["metadata"] = metadata
	return body
}

// Images lists the containers that both sides have, under one name and with different images.
func Images(before, after manifest.Object) []report.Image {
	was := containersOf(before)
	var images []report.Image
	for _, c := range containersOf(after) {
		at := slices.IndexFunc(was, func(old container) bool { return old.name == c.name })
		if at >= 0 && was[at].image != c.image {
			images = append(images, report.Image{Kind: after.Kind, Name: after.Name, Container: c.name, From: was[at].image, To: c.image})
		}
	}
	return images
}

// Containers lists an object's containers with their images, init containers included.
func Containers(object manifest.Object) []report.Container {
	var listed []report.Container
	for _, c := range containersOf(object) {
		listed = append(listed, report.Container{Kind: object.Kind, Name: object.Name, Container: c.name, Image: c.image})
	}
	return listed
}

type container struct{ name, image string }

func containersOf(object manifest.Object) (containers []container) {
	for _, path := range [][]string{{"spec"}, {"spec", "template", "spec"}, {"spec", "jobTemplate", "spec", "template", "spec"}} {
		pod, _ := field(object.Body, path...).(map[string]any)
		inits, _ := pod["initContainers"].([]any)
		mains, _ := pod["containers"].([]any)
		for _, item := range slices.Concat(inits, mains) {
			fields, _ := item.(map[string]any)
			name, _ := fields["name"].(string)
			image, _ := fields["image"].(string)
			containers = append(containers, container{name, image})
		}
	}
	// An operator's custom resource often names the one image that it runs.
	if image, _ := field(object.Body, "spec", "image").(string); image != "" {
		containers = append(containers, container{"spec.image", image})
	}
	return containers
}
