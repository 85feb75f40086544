// Package journal stores the moves that have begun and not ended, each in a Secret or ConfigMap of its own.
// A run reads no object of an unchanged release, so without a journal it could not know that one is missing or left over.
package journal

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/kube/suspension"
)

// These are a stored format, as are the JSON names below.
const (
	namePrefix    = "helmright.move."
	secretType    = "helmright/move"
	dataKey       = "move"
	formatVersion = 1
)

// Move lists the objects that pass from one release to another.
type Move struct {
	Giver Release `json:"giver"`
	Taker Release `json:"taker"`
	// Scope and Entry are as in the owner labels. They tell the run's files from others that deploy to the same namespace.
	Scope   string   `json:"scope"`
	Entry   string   `json:"entry"`
	Objects []Object `json:"objects"`
}

// Release names a release of the cluster.
type Release struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// Object names an object that moves.
type Object struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
}

// Manifest gives the object without a body.
func (o Object) Manifest() manifest.Object {
	return manifest.Object{APIVersion: o.APIVersion, Kind: o.Kind, Namespace: o.Namespace, Name: o.Name}
}

type stored struct {
	Version int `json:"version"`
	Move
}

func (m Move) encode() []byte {
	data, _ := json.Marshal(stored{formatVersion, m}) // it holds only strings
	return data
}

// Name is that of the move's journal. It follows from the content, so either release can store the move and neither has to update it.
func (m Move) Name() string {
	digest := sha256.Sum256(m.encode())
	return fmt.Sprintf("%s%s.%x", namePrefix, m.Giver.Name, digest[:8])
}

// Store keeps the journals of a cluster beside its suspensions.
type Store struct{ Suspensions suspension.Store }

// Decode reads the moves among the objects that suspension.Store.List has returned, by their names.
func (s Store) Decode(listed []unstructured.Unstructured) (map[string]Move, error) {
	moves := map[string]Move{}
	for _, object := range listed {
		// The releases of another storage driver are not this run's.
		if !strings.HasPrefix(object.GetName(), namePrefix) || s.Suspensions.InConfigMaps != (object.GetKind() == "ConfigMap") {
			continue
		}
		var content stored
		if err := json.Unmarshal(suspension.Data(&object, dataKey), &content); err != nil || content.Version != formatVersion {
			return nil, fmt.Errorf("the journal of a move (%s %s/%s) is damaged or was written by a newer helmright; "+
				"upgrade helmright, or delete it and run apply with --drift", object.GetKind(), object.GetNamespace(), object.GetName())
		}
		moves[object.GetName()] = content.Move
	}
	return moves, nil
}

// Open stores a move in a namespace, unless it is there.
func (s Store) Open(ctx context.Context, namespace string, move Move) error {
	object := s.Suspensions.NewObject(secretType, dataKey, move.encode())
	object.SetName(move.Name())
	// With this label it comes with the list of suspensions, which every run reads anyway.
	object.SetLabels(map[string]string{suspension.Label: ""})
	if _, err := s.Suspensions.API(namespace).Create(ctx, object, metav1.CreateOptions{}); !apierrors.IsAlreadyExists(err) {
		return err
	}
	return nil
}

// Close deletes the journal of a move that has ended.
func (s Store) Close(ctx context.Context, namespace, name string) error {
	if err := s.Suspensions.API(namespace).Delete(ctx, name, metav1.DeleteOptions{}); !apierrors.IsNotFound(err) {
		return err
	}
	return nil
}
