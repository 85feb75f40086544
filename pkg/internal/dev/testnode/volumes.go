package testnode

import (
	"cmp"
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"
)

// UnprovisionedClass is the storage class whose PersistentVolumeClaims get no volume, and so stay pending.
const UnprovisionedClass = "missing"

// provision makes a PersistentVolume, which the controller manager then binds.
func (n *node) provision(ctx context.Context, _ cache.ObjectName, pvc *corev1.PersistentVolumeClaim) (never time.Time, err error) {
	if pvc == nil || pvc.Spec.VolumeName != "" {
		return never, nil
	}
	class := *cmp.Or(pvc.Spec.StorageClassName, new(string))
	if class == UnprovisionedClass {
		return never, nil
	}
	_, err = n.client.CoreV1().PersistentVolumes().Create(ctx, &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: "pvc-" + string(pvc.UID)},
		Spec: corev1.PersistentVolumeSpec{
			AccessModes: pvc.Spec.AccessModes, Capacity: pvc.Spec.Resources.Requests, VolumeMode: pvc.Spec.VolumeMode, StorageClassName: class,
			ClaimRef: &corev1.ObjectReference{Namespace: pvc.Namespace, Name: pvc.Name, UID: pvc.UID},
			PersistentVolumeSource: corev1.PersistentVolumeSource{
				CSI: &corev1.CSIPersistentVolumeSource{Driver: "example.test", VolumeHandle: string(pvc.UID)},
			},
		},
	}, metav1.CreateOptions{})
	if apierrors.IsAlreadyExists(err) {
		return never, nil
	}
	return never, err
}
