// Package suspension stores suspensions, each in a Secret or ConfigMap of its own that no deploy writes.
package suspension

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/util/retry"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// These are a stored format.
const (
	namePrefix    = "helmright.suspension."
	secretType    = "helmright/suspension"
	dataKey       = "suspension"
	formatVersion = 1
)

const (
	secrets    = "secrets"
	configMaps = "configmaps"
)

// Label is on each suspension, with the name of its release. It is a stored format. The journals of moves have it too, with no value.
const Label = "helmright/suspends"

type stored struct {
	Version int `json:"version"`
	spec.Suspension
}

// Store reads and writes the suspensions of a cluster.
type Store struct {
	Client dynamic.Interface
	// InConfigMaps is set where release records are in ConfigMaps, so that no permission on Secrets is needed.
	// A suspension in a Secret still counts for those who may read it.
	InConfigMaps bool
}

// resources lists where suspensions are. The first is where they are written.
func (s Store) resources() []string {
	if s.InConfigMaps {
		return []string{configMaps, secrets}
	}
	return []string{secrets}
}

func (s Store) api(resource, namespace string) dynamic.ResourceInterface {
	return s.Client.Resource(corev1.SchemeGroupVersion.WithResource(resource)).Namespace(namespace)
}

// meansNone reports whether a failed read says that there is no suspension to be had.
func (s Store) meansNone(resource string, err error) bool {
	return apierrors.IsNotFound(err) || apierrors.IsForbidden(err) && resource != s.resources()[0]
}

// List returns the objects of a namespace that have Label.
func (s Store) List(ctx context.Context, namespace string) ([]unstructured.Unstructured, error) {
	var objects []unstructured.Unstructured
	for _, resource := range s.resources() {
		list, err := s.api(resource, namespace).List(ctx, metav1.ListOptions{LabelSelector: Label})
		if s.meansNone(resource, err) {
			continue
		} else if err != nil {
			return nil, fmt.Errorf("read the suspensions in namespace %s: %w", namespace, err)
		}
		objects = append(objects, list.Items...)
	}
	return objects, nil
}

// API is where objects are written in a namespace.
func (s Store) API(namespace string) dynamic.ResourceInterface {
	return s.api(s.resources()[0], namespace)
}

// NewObject returns a Secret of the type, or else a ConfigMap, that holds data under a key.
func (s Store) NewObject(secretType, key string, data []byte) *unstructured.Unstructured {
	entries := map[string]any{key: string(data)}
	if s.InConfigMaps {
		return &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "ConfigMap", "data": entries}}
	}
	return &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Secret", "type": secretType, "stringData": entries}}
}

// Data returns what a stored Secret or ConfigMap holds under a key.
func Data(object *unstructured.Unstructured, key string) []byte {
	text, _, _ := unstructured.NestedString(object.Object, "data", key)
	if object.GetKind() != "Secret" {
		return []byte(text)
	}
	data, _ := base64.StdEncoding.DecodeString(text) // the server has encoded it
	return data
}

// Suspension returns a release's suspension, expired or not, or nil.
func (s Store) Suspension(ctx context.Context, id spec.ID) (*spec.Suspension, error) {
	for _, resource := range s.resources() {
		object, err := s.api(resource, id.Namespace).Get(ctx, namePrefix+id.Name, metav1.GetOptions{})
		if s.meansNone(resource, err) {
			continue
		} else if err != nil {
			return nil, fmt.Errorf("read its suspension: %w", err)
		}
		return decode(object)
	}
	return nil, nil
}

func decode(object *unstructured.Unstructured) (*spec.Suspension, error) {
	var content stored
	if err := json.Unmarshal(Data(object, dataKey), &content); err != nil || content.Version != formatVersion {
		return nil, fmt.Errorf("its suspension (%s %s) is damaged or was written by a newer helmright; "+
			"upgrade helmright, or end it with `helmright resume`", object.GetKind(), object.GetName())
	}
	return &content.Suspension, nil
}

// Suspend stores a suspension in place of any earlier one.
func (s Store) Suspend(ctx context.Context, id spec.ID, suspension spec.Suspension) error {
	encoded, err := json.Marshal(stored{formatVersion, suspension})
	if err != nil {
		return err
	}
	object := s.NewObject(secretType, dataKey, encoded)
	object.SetName(namePrefix + id.Name)
	object.SetLabels(map[string]string{Label: id.Name})
	api := s.API(id.Namespace)
	resumedMeanwhile := false
	return retry.OnError(retry.DefaultRetry, func(error) bool { return resumedMeanwhile }, func() error {
		resumedMeanwhile = false
		_, err := api.Create(ctx, object, metav1.CreateOptions{})
		if apierrors.IsAlreadyExists(err) {
			_, err = api.Update(ctx, object, metav1.UpdateOptions{})
			resumedMeanwhile = apierrors.IsNotFound(err)
		}
		return err
	})
}

// Resume removes a release's suspension and reports whether it had one.
func (s Store) Resume(ctx context.Context, id spec.ID) (bool, error) {
	had := false
	for _, resource := range s.resources() {
		api := s.api(resource, id.Namespace)
		object, err := api.Get(ctx, namePrefix+id.Name, metav1.GetOptions{})
		if s.meansNone(resource, err) {
			continue
		}
		if err == nil {
			err = remove(ctx, api, object)
		}
		if err != nil {
			return false, err
		}
		had = true
	}
	return had, nil
}

func remove(ctx context.Context, api dynamic.ResourceInterface, object *unstructured.Unstructured) error {
	// With the preconditions, a retried delete cannot end a suspension that was made in between.
	err := api.Delete(ctx, object.GetName(), metav1.DeleteOptions{
		Preconditions: &metav1.Preconditions{UID: new(object.GetUID()), ResourceVersion: new(object.GetResourceVersion())},
	})
	switch {
	case apierrors.IsConflict(err):
		return fmt.Errorf("it was suspended anew just now; see `helmright status`: %w", err)
	case apierrors.IsNotFound(err):
		return nil
	}
	return err
}
