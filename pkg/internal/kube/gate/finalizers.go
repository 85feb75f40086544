package gate

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

// groupsWithoutData have operators whose finalizers only tidy up what can be made again.
var groupsWithoutData = []string{"keda.sh", "external-secrets.io", "grafana.integreatly.org"}

// hasOperatorFinalizer reports whether deleting a custom resource has its operator delete something, such as a bucket.
func hasOperatorFinalizer(object manifest.Object) bool {
	state := unstructured.Unstructured{Object: object.Body}
	isCustom := kube.Object{Object: object}.IsCustom()
	if !isCustom || slices.Contains(groupsWithoutData, object.Key().Group) || state.GetDeletionTimestamp() != nil {
		return false
	}
	return slices.ContainsFunc(state.GetFinalizers(), func(name string) bool {
		return name != metav1.FinalizerDeleteDependents && name != metav1.FinalizerOrphanDependents
	})
}
