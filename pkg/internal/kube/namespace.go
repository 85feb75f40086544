package kube

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

// The label on a namespace that helmright made. Its value is the format's version.
const (
	CreatedLabel   = change.CreatedLabel
	createdVersion = "v1"
)

// EnsureNamespace creates and labels a namespace unless it exists. A user with no RBAC permissions on
// namespaces gets no error: if the namespace is missing, the next write fails.
func (c *Cluster) EnsureNamespace(ctx context.Context, name string, dryRun []string) error {
	namespaces := c.Client.CoreV1().Namespaces()
	_, readErr := namespaces.Get(ctx, name, metav1.GetOptions{})
	if !apierrors.IsNotFound(readErr) && !apierrors.IsForbidden(readErr) {
		return readErr
	}
	_, err := namespaces.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		Name: name, Labels: map[string]string{"name": name, CreatedLabel: createdVersion},
	}}, metav1.CreateOptions{FieldManager: FieldManager, DryRun: dryRun})
	if err == nil || apierrors.IsAlreadyExists(err) || apierrors.IsForbidden(err) && apierrors.IsForbidden(readErr) {
		return nil
	}
	return fmt.Errorf("create namespace %s: %w", name, err)
}

// Content is an object found in a namespace.
type Content struct {
	Resource Resource
	metav1.ObjectMeta
}

// Contents lists every object in a namespace. It fails unless it has seen them all.
func (c *Cluster) Contents(ctx context.Context, apis *APIs, namespace string) ([]Content, error) {
	if len(apis.down) > 0 {
		return nil, fmt.Errorf("the API group %s is not answering", slices.Min(slices.Collect(maps.Keys(apis.down))))
	}
	// The server would warn of each deprecated kind that is listed here, whether or not anybody uses it.
	ctx = WithLog(ctx, slog.New(slog.DiscardHandler))
	var (
		mu       sync.Mutex
		contents []Content
		lists    errgroup.Group
	)
	lists.SetLimit(maxInFlight)
	for _, resource := range apis.preferred {
		// Events and metrics only describe other objects.
		if !resource.Namespaced || !resource.Listable || resource.Resource == "events" || strings.HasSuffix(resource.Group, "metrics.k8s.io") {
			continue
		}
		lists.Go(func() error {
			list, err := c.Metadata.Resource(resource.GroupVersionResource).Namespace(namespace).List(ctx, metav1.ListOptions{})
			if apierrors.IsNotFound(err) {
				return nil // its CRD has just gone
			} else if err != nil {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			for _, item := range list.Items {
				contents = append(contents, Content{resource, item.ObjectMeta})
			}
			return nil
		})
	}
	err := lists.Wait()
	return contents, err
}

// NamespaceObject names a namespace as an object.
func NamespaceObject(name string) Object {
	return Object{
		Object:   manifest.Object{APIVersion: "v1", Kind: "Namespace", Name: name},
		Resource: Resource{GroupVersionResource: corev1.SchemeGroupVersion.WithResource("namespaces"), Kind: "Namespace", Listable: true},
	}
}

// ReadNamespaces reads namespaces by their names, and many with one list.
func (r Reader) ReadNamespaces(ctx context.Context, names []string) []Reading {
	objects := make([]Object, len(names))
	for i, name := range names {
		objects[i] = NamespaceObject(name)
	}
	return r.ReadEach(ctx, objects, corev1.LabelMetadataName+" in ("+strings.Join(names, ",")+")")
}

// CountNamespaces asks for the first namespace, and for how many follow it.
func (c *Cluster) CountNamespaces(ctx context.Context) (int, error) {
	list, err := c.Metadata.Resource(corev1.SchemeGroupVersion.WithResource("namespaces")).List(ctx, metav1.ListOptions{Limit: 1})
	switch {
	case err != nil:
		return 0, err
	case list.RemainingItemCount != nil:
		return len(list.Items) + int(*list.RemainingItemCount), nil
	case list.Continue != "":
		return 0, errors.New("the API server does not count its namespaces")
	}
	return len(list.Items), nil
}
