package action

import (
	"context"
	"errors"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/apply"
	"github.com/helmright/helmright/pkg/internal/kube/gate"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

// asStatefulSet returns nil for any other object, and for one that the server would refuse.
func asStatefulSet(body map[string]any) *appsv1.StatefulSet {
	var set appsv1.StatefulSet
	if body["apiVersion"] != "apps/v1" || body["kind"] != "StatefulSet" ||
		runtime.DefaultUnstructuredConverter.FromUnstructured(body, &set) != nil {
		return nil
	}
	return &set
}

// fits reports whether a StatefulSet can adopt and update a pod. Its controller tries to add a missing claim in place, and never gets on.
func fits(set *appsv1.StatefulSet, podLabels map[string]string, volumes []string) bool {
	selector, err := metav1.LabelSelectorAsSelector(set.Spec.Selector)
	lacks := func(claim corev1.PersistentVolumeClaim) bool { return !slices.Contains(volumes, claim.Name) }
	return err == nil && selector.Matches(labels.Set(podLabels)) && !slices.ContainsFunc(set.Spec.VolumeClaimTemplates, lacks)
}

// fitsPodsOf reports whether a StatefulSet can take over the pods that another one makes.
func fitsPodsOf(set, earlier *appsv1.StatefulSet) bool {
	var volumes []string
	for _, claim := range earlier.Spec.VolumeClaimTemplates {
		volumes = append(volumes, claim.Name)
	}
	return fits(set, earlier.Spec.Template.Labels, volumes)
}

// isStranded reports whether a pod has a name that the StatefulSet needs, and cannot become its pod.
// live is the StatefulSet that has the name at present.
func isStranded(pod *corev1.Pod, set *appsv1.StatefulSet, live metav1.Object) bool {
	controller := metav1.GetControllerOf(pod)
	if !gate.HasOrdinal(pod.Name, set.Name) || pod.DeletionTimestamp != nil || controller != nil && controller.UID != live.GetUID() {
		return false
	}
	var volumes []string
	for _, volume := range pod.Spec.Volumes {
		if claim := volume.PersistentVolumeClaim; claim != nil && claim.ClaimName == volume.Name+"-"+pod.Name {
			volumes = append(volumes, volume.Name)
		}
	}
	return !fits(set, pod.Labels, volumes)
}

// deleteStrandedPods deletes the pods of an earlier StatefulSet that would block the wanted one for good. Their claims stay.
func (c *convergence) deleteStrandedPods(ctx context.Context, at int, objects Objects) error {
	object := c.wanted[at]
	set := asStatefulSet(object.Body)
	if set == nil || c.live[at] == nil {
		return nil
	}
	pods, err := c.Cluster.Client.CoreV1().Pods(object.Namespace).List(ctx, metav1.ListOptions{LabelSelector: appsv1.StatefulSetPodNameLabel})
	if err != nil {
		return fmt.Errorf("list the pods of %s: %w", object.Key(), err)
	}
	for _, pod := range pods.Items {
		if !isStranded(&pod, set, c.live[at]) {
			continue
		}
		named := kube.Object{Object: manifest.Object{APIVersion: "v1", Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name},
			Resource: podResource}
		live := &unstructured.Unstructured{}
		live.SetUID(pod.UID)
		live.SetAnnotations(pod.Annotations)
		switch deleted, err := objects.Delete(ctx, named, live, apply.DeletePolicy{}); {
		case err != nil:
			return fmt.Errorf("%s cannot take over its pod: %w", object.Key(), err)
		case !deleted:
			return fmt.Errorf("%s cannot take over %s, which may hold data; delete that pod yourself", object.Key(), named.Key())
		case objects == c.Objects:
			c.Log.Warn(fmt.Sprintf("deleted %s, which the new %s cannot take over; its claims stay", named.Key(), object.Key()))
		}
	}
	return nil
}

// clearStrandedPods deletes the stranded pods of a replaced StatefulSet, or tries that.
// A user who may not list pods can still replace one whose pods fit.
func (c *convergence) clearStrandedPods(ctx context.Context, at int, earlier *unstructured.Unstructured, objects Objects) error {
	set, old := asStatefulSet(c.wanted[at].Body), asStatefulSet(earlier.Object)
	if set == nil || old == nil {
		return nil
	}
	err := c.deleteStrandedPods(ctx, at, objects)
	if apierrors.IsForbidden(err) && refusal(err) == nil && fitsPodsOf(set, old) {
		return nil
	}
	return err
}

// finishReplacements looks after the StatefulSets of a failed revision, which may have stopped in the middle of a replacement.
func (c *convergence) finishReplacements(ctx context.Context) error {
	var errs []error
	for at, object := range c.wanted {
		if live := c.live[at]; live != nil && len(c.stored.tried[object.Key()]) > 0 {
			errs = append(errs, c.clearStrandedPods(ctx, at, live, c.Objects))
		}
	}
	return errors.Join(errs...)
}
