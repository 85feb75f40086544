// Package suspension stores suspensions, each in a Secret of its own that no deploy writes.
package suspension

import (
	"context"
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/util/retry"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// These are a stored format.
const (
	namePrefix    = "helmright.suspension."
	releaseLabel  = "helmright/suspends"
	secretType    = "helmright/suspension"
	dataKey       = "suspension"
	formatVersion = 1
)

type stored struct {
	Version int `json:"version"`
	spec.Suspension
}

// Store reads and writes the suspensions of a cluster.
type Store struct{ Client kubernetes.Interface }

// Suspended names the releases of a namespace that have a suspension, expired or not.
func (s Store) Suspended(ctx context.Context, namespace string) (map[string]bool, error) {
	list, err := s.Client.CoreV1().Secrets(namespace).List(ctx, metav1.ListOptions{LabelSelector: releaseLabel})
	if err != nil {
		return nil, fmt.Errorf("read the suspensions in namespace %s: %w", namespace, err)
	}
	names := make(map[string]bool, len(list.Items))
	for _, secret := range list.Items {
		names[secret.Labels[releaseLabel]] = true
	}
	return names, nil
}

// Suspension returns a release's suspension, expired or not, or nil.
func (s Store) Suspension(ctx context.Context, id spec.ID) (*spec.Suspension, error) {
	secret, err := s.Client.CoreV1().Secrets(id.Namespace).Get(ctx, namePrefix+id.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("read its suspension: %w", err)
	}
	var content stored
	if err := json.Unmarshal(secret.Data[dataKey], &content); err != nil || content.Version != formatVersion {
		return nil, fmt.Errorf("its suspension (Secret %s) is damaged or was written by a newer helmright; "+
			"upgrade helmright, or end it with `helmright resume`", secret.Name)
	}
	return &content.Suspension, nil
}

// Suspend stores a suspension in place of any earlier one.
func (s Store) Suspend(ctx context.Context, id spec.ID, suspension spec.Suspension) error {
	data, err := json.Marshal(stored{formatVersion, suspension})
	if err != nil {
		return err
	}
	secrets := s.Client.CoreV1().Secrets(id.Namespace)
	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: namePrefix + id.Name, Labels: map[string]string{releaseLabel: id.Name}},
		Type:       secretType,
		Data:       map[string][]byte{dataKey: data},
	}
	resumedMeanwhile := false
	return retry.OnError(retry.DefaultRetry, func(error) bool { return resumedMeanwhile }, func() error {
		resumedMeanwhile = false
		_, err := secrets.Create(ctx, secret, metav1.CreateOptions{})
		if apierrors.IsAlreadyExists(err) {
			_, err = secrets.Update(ctx, secret, metav1.UpdateOptions{})
			resumedMeanwhile = apierrors.IsNotFound(err)
		}
		return err
	})
}

// Resume removes a release's suspension and reports whether it had one.
func (s Store) Resume(ctx context.Context, id spec.ID) (bool, error) {
	secrets := s.Client.CoreV1().Secrets(id.Namespace)
	secret, err := secrets.Get(ctx, namePrefix+id.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	// With the preconditions, a retried delete cannot end a suspension that was made in between.
	err = secrets.Delete(ctx, secret.Name, metav1.DeleteOptions{
		Preconditions: &metav1.Preconditions{UID: &secret.UID, ResourceVersion: &secret.ResourceVersion},
	})
	switch {
	case apierrors.IsConflict(err):
		return false, fmt.Errorf("it was suspended anew just now; see `helmright status`: %w", err)
	case err != nil && !apierrors.IsNotFound(err):
		return false, err
	}
	return true, nil
}
