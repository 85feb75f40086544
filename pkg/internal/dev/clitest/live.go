package clitest

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
	"github.com/helmright/helmright/pkg/internal/dev/testnode"
)

// AwaitGone waits until an object is gone, and not only terminating.
func (e *Env) AwaitGone(resource, name string) {
	e.Helper()
	testcluster.Eventually(e, resource+"/"+name+" to go", func() bool {
		_, err := e.API(resource).Get(e.Context(), name, metav1.GetOptions{})
		return apierrors.IsNotFound(err)
	})
}

// AwaitField waits until an object exists, and Field gives want for it.
func (e *Env) AwaitField(resource, name, path, want string) {
	e.Helper()
	testcluster.Eventually(e, fmt.Sprintf("%s of %s/%s to be %s", path, resource, name, want), func() bool {
		object := e.Get(resource, name)
		return object != nil && e.fieldOf(object, path) == want
	})
}

// Pods lists the namespace's pods whose names start with prefix.
func (e *Env) Pods(prefix string) []corev1.Pod {
	e.Helper()
	list, err := e.Cluster.Client.CoreV1().Pods(e.Namespace).List(e.Context(), metav1.ListOptions{})
	e.Must(err)
	return slices.DeleteFunc(list.Items, func(pod corev1.Pod) bool { return !strings.HasPrefix(pod.Name, prefix) })
}

// SetBehaviour waits for a pod whose name starts with prefix, and then changes what all such pods do.
func (e *Env) SetBehaviour(prefix string, behaviour testnode.Behaviour) {
	e.Helper()
	testcluster.Eventually(e, "a pod "+prefix, func() bool { return len(e.Pods(prefix)) > 0 })
	for _, pod := range e.Pods(prefix) {
		e.Patch("pods", pod.Name, fmt.Sprintf("metadata: {annotations: {%s: %s}}", testnode.Annotation, behaviour))
	}
}
