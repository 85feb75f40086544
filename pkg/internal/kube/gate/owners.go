package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

// claim is a PersistentVolumeClaim with its owners, their owners, and so on.
type claim struct {
	metav1.ObjectMeta
	owners []metav1.OwnerReference
	// unread holds the owners that could not be read, so that their own owners are not known.
	unread []unreadOwner
}

type unreadOwner struct {
	kind kube.Object
	err  error
}

// doubt returns an error if the object may own the claim through an owner that could not be read.
// An operator's resource owns objects of Kubernetes' own kinds, and those of its own project.
func (c claim) doubt(d Deletion) error {
	for _, owner := range c.unread {
		if d.Object.IsCustom() && (!owner.kind.IsCustom() || project(owner.kind) == project(d.Object)) {
			return fmt.Errorf("read the %s that owns PersistentVolumeClaim %s: %w", owner.kind.Kind, c.Name, owner.err)
		}
	}
	return nil
}

// project is the domain of an object's API group, such as "cnpg.io" for "postgresql.cnpg.io".
func project(object kube.Object) string {
	labels := strings.Split(object.Key().Group, ".")
	return strings.Join(labels[max(len(labels)-2, 0):], ".")
}

// isEphemeral reports whether the claim serves a pod's generic ephemeral volume, which every rollout deletes.
func isEphemeral(item *metav1.PartialObjectMetadata) bool {
	pod := metav1.GetControllerOf(item)
	return pod != nil && pod.APIVersion == "v1" && pod.Kind == "Pod" && strings.HasPrefix(item.Name, pod.Name+"-")
}

func (c claim) ownedBy(d Deletion) bool {
	return slices.ContainsFunc(c.owners, func(owner metav1.OwnerReference) bool {
		if d.Live != nil && d.Live.GetUID() != "" {
			return owner.UID == d.Live.GetUID()
		}
		return owner.Name == d.Object.Name && kindOf(owner).GroupKind() == d.Object.GroupVersionKind().GroupKind()
	})
}

func kindOf(owner metav1.OwnerReference) schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind)
}

// claimList is the PersistentVolumeClaims of a namespace at one moment.
type claimList struct {
	done   chan struct{}
	ended  time.Time
	err    error
	claims []claim
	// missingPermission names a request that was forbidden, so that some claims or owners may be left out.
	missingPermission string
}

// listClaims shares one request among the callers who ask at about the same time. An empty namespace stands for all.
func (g *Gate) listClaims(ctx context.Context, namespace string) (*claimList, error) {
	g.mu.Lock()
	l := g.lists[namespace]
	first := l == nil || !l.ended.IsZero() && (l.err != nil || time.Since(l.ended) > maxAge)
	if first {
		l = &claimList{done: make(chan struct{})}
		if g.lists == nil {
			g.lists = map[string]*claimList{}
		}
		g.lists[namespace] = l
	}
	g.mu.Unlock()
	if first {
		err := l.read(ctx, g.Cluster, namespace)
		g.mu.Lock()
		l.ended, l.err = time.Now(), err
		g.mu.Unlock()
		close(l.done)
	}
	<-l.done
	return l, l.err
}

func (l *claimList) read(ctx context.Context, cluster *kube.Cluster, namespace string) error {
	list, err := cluster.Metadata.Resource(corev1.SchemeGroupVersion.WithResource("persistentvolumeclaims")).
		Namespace(namespace).List(ctx, metav1.ListOptions{})
	if apierrors.IsForbidden(err) {
		l.missingPermission = "list persistentvolumeclaims in " + cmp.Or(namespace, "all namespaces")
		return nil
	} else if err != nil {
		return err
	}
	type lookup struct {
		owners []metav1.OwnerReference
		err    error
	}
	lookups := map[types.UID]lookup{}
	for _, item := range list.Items {
		if isEphemeral(&item) {
			continue
		}
		c := claim{ObjectMeta: item.ObjectMeta, owners: slices.Clone(item.OwnerReferences)}
		// The list grows as it is walked. Each owner enters it once, so a cycle ends.
		for i := 0; i < len(c.owners); i++ {
			owner := c.owners[i]
			found, known := lookups[owner.UID]
			if !known {
				found.owners, found.err = l.ownersOf(ctx, cluster, item.Namespace, owner)
				lookups[owner.UID] = found
			}
			if found.err != nil {
				kind := kube.Object{Object: manifest.Object{APIVersion: owner.APIVersion, Kind: owner.Kind}}
				c.unread = append(c.unread, unreadOwner{kind, found.err})
			}
			c.addOwners(found.owners)
		}
		l.claims = append(l.claims, c)
	}
	return context.Cause(ctx)
}

func (c *claim) addOwners(owners []metav1.OwnerReference) {
	for _, owner := range owners {
		if !slices.ContainsFunc(c.owners, func(known metav1.OwnerReference) bool { return known.UID == owner.UID }) {
			c.owners = append(c.owners, owner)
		}
	}
}

func (l *claimList) ownersOf(
	ctx context.Context, cluster *kube.Cluster, namespace string, owner metav1.OwnerReference,
) ([]metav1.OwnerReference, error) {
	apis, err := cluster.APIs(ctx)
	if err != nil {
		return nil, err
	}
	resource, served, err := apis.ResourceInAnyVersion(kindOf(owner))
	if err != nil || !served {
		return nil, err
	}
	if !resource.Namespaced {
		namespace = ""
	}
	client := cluster.Metadata.Resource(resource.GroupVersionResource).Namespace(namespace)
	found, err := client.Get(ctx, owner.Name, metav1.GetOptions{})
	switch {
	case apierrors.IsForbidden(err):
		l.missingPermission = "get " + resource.Resource
	case err != nil && !apierrors.IsNotFound(err):
		return nil, err
	case err == nil && found.UID == owner.UID:
		return found.OwnerReferences, nil
	}
	return nil, nil
}
