package testcluster

import (
	"os"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmright/helmright/pkg/internal/dev/testnode"
)

func TestMain(m *testing.M) { os.Exit(Main(m)) }

func TestLiveClusterProtectsAVolumeInUseAndEmptiesANamespace(t *testing.T) {
	cluster, ctx := GetLive(t), t.Context()
	core, name := cluster.Client.CoreV1(), cluster.Namespace(t)
	must := func(_ any, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	must(core.Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{}))
	must(core.PersistentVolumeClaims(name).Create(ctx, &corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{Name: "data"},
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteMany},
			Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{"storage": resource.MustParse("1Gi")}},
		},
	}, metav1.CreateOptions{}))
	// The image works in one pod only, so the second pod fails.
	for i, phase := range []corev1.PodPhase{corev1.PodSucceeded, corev1.PodFailed} {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: []string{"first", "second"}[i]}, Spec: corev1.PodSpec{
			RestartPolicy: corev1.RestartPolicyNever,
			Containers:    []corev1.Container{{Name: "main", Image: testnode.Only(1).Image()}},
			Volumes: []corev1.Volume{{Name: "data", VolumeSource: corev1.VolumeSource{
				PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "data"},
			}}},
		}}
		must(core.Pods(name).Create(ctx, pod, metav1.CreateOptions{}))
		Eventually(t, "the phase "+string(phase), func() bool {
			current, err := core.Pods(name).Get(ctx, pod.Name, metav1.GetOptions{})
			return err == nil && current.Status.Phase == phase
		})
	}

	must(nil, core.PersistentVolumeClaims(name).Delete(ctx, "data", metav1.DeleteOptions{}))
	if log, err := core.Pods(name).GetLogs("first", &corev1.PodLogOptions{}).DoRaw(ctx); string(log) != "output of main in first\n" {
		t.Errorf("the log is %q, %v", log, err)
	}
	must(core.PersistentVolumeClaims(name).Get(ctx, "data", metav1.GetOptions{}))

	must(nil, core.Namespaces().Delete(ctx, name, metav1.DeleteOptions{}))
	Eventually(t, "the namespace to go", func() bool {
		_, err := core.Namespaces().Get(ctx, name, metav1.GetOptions{})
		return apierrors.IsNotFound(err)
	})
}
