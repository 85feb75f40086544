package kube

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/discovery"
)

// Resource is how the API server serves a kind.
type Resource struct {
	schema.GroupVersionResource
	Kind       string
	Namespaced bool
	Listable   bool
}

// GroupVersionKind names the resource's kind.
func (r Resource) GroupVersionKind() schema.GroupVersionKind {
	return r.GroupVersion().WithKind(r.Kind)
}

// APIs is what a cluster served at one moment. It never changes.
type APIs struct {
	Version version.Info
	// Names lists each group/version and group/version/Kind, sorted, as charts see them.
	Names []string

	served    map[schema.GroupVersionKind]Resource
	preferred map[schema.GroupKind]Resource
	// down holds the groups whose server did not answer. Their kinds are unknown, not absent.
	down map[string]error
}

// Resource finds a kind in exactly that version.
func (a *APIs) Resource(kind schema.GroupVersionKind) (Resource, bool) {
	resource, ok := a.served[kind]
	return resource, ok
}

// movedGroups gives the present group of each kind of the old extensions group.
var movedGroups = []string{"apps", "networking.k8s.io", "policy"}

// ResourceInAnyVersion finds a kind in that version or else in the one that took its place.
// It fails if the cluster cannot tell whether it has the kind.
func (a *APIs) ResourceInAnyVersion(kind schema.GroupVersionKind) (Resource, bool, error) {
	if resource, ok := a.served[kind]; ok {
		return resource, true, nil
	}
	groups := []string{kind.Group}
	if kind.Group == "extensions" {
		groups = append(groups, movedGroups...)
	}
	for _, group := range groups {
		if resource, ok := a.preferred[schema.GroupKind{Group: group, Kind: kind.Kind}]; ok {
			return resource, true, nil
		}
	}
	if err := a.down[kind.Group]; err != nil {
		return Resource{}, false, fmt.Errorf("the API group %s is not answering: %w", kind.Group, err)
	}
	return Resource{}, false, nil
}

// With returns the APIs as they will be once resources are served too.
func (a *APIs) With(resources []Resource) *APIs {
	if len(resources) == 0 {
		return a
	}
	wider := &APIs{
		Version: a.Version, Names: slices.Clone(a.Names),
		served: map[schema.GroupVersionKind]Resource{}, preferred: map[schema.GroupKind]Resource{}, down: a.down,
	}
	maps.Copy(wider.served, a.served)
	maps.Copy(wider.preferred, a.preferred)
	for _, resource := range resources {
		wider.add(resource)
	}
	wider.sortNames()
	return wider
}

func (a *APIs) add(resource Resource) {
	kind := resource.GroupVersionKind()
	a.Names = append(a.Names, kind.GroupVersion().String(), kind.GroupVersion().String()+"/"+kind.Kind)
	if strings.Contains(resource.Resource, "/") {
		return // a subresource, such as deployments/scale
	}
	a.served[kind] = resource
	if _, ok := a.preferred[kind.GroupKind()]; !ok {
		a.preferred[kind.GroupKind()] = resource
	}
}

func (a *APIs) sortNames() {
	slices.Sort(a.Names)
	a.Names = slices.Compact(a.Names)
}

// catalog holds the latest APIs. Callers that arrive during a fetch wait for it.
type catalog struct {
	mu    sync.Mutex
	asked time.Time
	ended time.Time
	apis  *APIs
	err   error
}

// APIs returns what the cluster served when it was last asked.
func (c *Cluster) APIs(ctx context.Context) (*APIs, error) { return c.APIsSince(ctx, time.Time{}) }

// APIsSince returns what the cluster served at some moment after since.
func (c *Cluster) APIsSince(ctx context.Context, since time.Time) (*APIs, error) {
	arrived := time.Now()
	known := &c.catalog
	known.mu.Lock()
	defer known.mu.Unlock()
	if known.apis != nil && !known.asked.Before(since) {
		return known.apis, nil
	}
	if known.err != nil && known.ended.After(arrived) {
		return nil, known.err // Otherwise each queued caller would wait for the same failure in turn.
	}
	asked := time.Now()
	apis, err := c.discover(ctx)
	if err != nil {
		known.err = fmt.Errorf("ask %s for its APIs: %w", c, err)
		known.ended = time.Now()
		return nil, known.err
	}
	known.apis = apis
	known.asked = asked
	known.err = nil
	return apis, nil
}

func (c *Cluster) discover(ctx context.Context) (*APIs, error) {
	client := discovery.ToDiscoveryInterfaceWithContext(c.Client.Discovery())
	apis := &APIs{
		served: map[schema.GroupVersionKind]Resource{}, preferred: map[schema.GroupKind]Resource{},
		down: map[string]error{},
	}
	var requests errgroup.Group
	requests.Go(func() error {
		info, err := client.ServerVersionWithContext(ctx)
		if err == nil {
			apis.Version = *info
		}
		return err
	})
	requests.Go(func() error {
		// The client's own method would ask for everything again whenever one aggregated API is down.
		groups, lists, err := discovery.ServerGroupsAndResourcesWithContext(ctx, client)
		if partial, ok := errors.AsType[*discovery.ErrGroupDiscoveryFailed](err); ok {
			for group, cause := range partial.Groups {
				apis.down[group.Group] = cause
			}
			err = nil
		}
		apis.fill(groups, lists)
		return err
	})
	return apis, requests.Wait()
}

func (a *APIs) fill(groups []*metav1.APIGroup, lists []*metav1.APIResourceList) {
	byVersion := make(map[string][]metav1.APIResource, len(lists))
	for _, list := range lists {
		byVersion[list.GroupVersion] = list.APIResources
	}
	// A group lists its versions best first.
	for _, group := range groups {
		for _, version := range group.Versions {
			a.Names = append(a.Names, version.GroupVersion)
			for _, entry := range byVersion[version.GroupVersion] {
				a.add(Resource{
					GroupVersionResource: schema.GroupVersionResource{Group: group.Name, Version: version.Version, Resource: entry.Name},
					Kind:                 entry.Kind, Namespaced: entry.Namespaced, Listable: slices.Contains(entry.Verbs, "list"),
				})
			}
		}
	}
	a.sortNames()
}

// InVersion lists the resources of a group and version. served is false if the cluster has none there.
func (a *APIs) InVersion(version schema.GroupVersion) (resources []Resource, served bool) {
	for kind, resource := range a.served {
		if kind.GroupVersion() == version {
			resources = append(resources, resource)
		}
	}
	_, served = slices.BinarySearch(a.Names, version.String())
	return resources, served
}
