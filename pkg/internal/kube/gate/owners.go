package gate

import (
	"cmp"
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helmright/helmright/pkg/internal/kube"
)

// claim is a PersistentVolumeClaim with its owners, their owners, and so on.
type claim struct {
	metav1.ObjectMeta
	owners []metav1.OwnerReference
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

// look is the PersistentVolumeClaims of a namespace at one moment.
type look struct {
	done   chan struct{}
	ended  time.Time
	err    error
	claims []claim
	// refused names a permission for want of which some may be missing.
	refused string
}

// look shares one reading among all who ask at about the same time. An empty namespace stands for all.
func (g *Gate) look(ctx context.Context, namespace string) (*look, error) {
	g.mu.Lock()
	l := g.looks[namespace]
	first := l == nil || !l.ended.IsZero() && (l.err != nil || time.Since(l.ended) > maxAge)
	if first {
		l = &look{done: make(chan struct{})}
		if g.looks == nil {
			g.looks = map[string]*look{}
		}
		g.looks[namespace] = l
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

func (l *look) read(ctx context.Context, cluster *kube.Cluster, namespace string) error {
	list, err := cluster.Metadata.Resource(corev1.SchemeGroupVersion.WithResource("persistentvolumeclaims")).
		Namespace(namespace).List(ctx, metav1.ListOptions{})
	if apierrors.IsForbidden(err) {
		l.refused = "list persistentvolumeclaims in " + cmp.Or(namespace, "all namespaces")
		return nil
	} else if err != nil {
		return err
	}
	above := map[types.UID][]metav1.OwnerReference{}
	for _, item := range list.Items {
		c := claim{ObjectMeta: item.ObjectMeta, owners: slices.Clone(item.OwnerReferences)}
		// The list grows as it is walked. Each owner enters it once, so a cycle ends.
		for i := 0; i < len(c.owners); i++ {
			owner := c.owners[i]
			if _, known := above[owner.UID]; !known {
				if above[owner.UID], err = l.ownersOf(ctx, cluster, item.Namespace, owner); err != nil {
					return err
				}
			}
			for _, next := range above[owner.UID] {
				if !slices.ContainsFunc(c.owners, func(known metav1.OwnerReference) bool { return known.UID == next.UID }) {
					c.owners = append(c.owners, next)
				}
			}
		}
		l.claims = append(l.claims, c)
	}
	return nil
}

func (l *look) ownersOf(ctx context.Context, cluster *kube.Cluster, namespace string, owner metav1.OwnerReference) ([]metav1.OwnerReference, error) {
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
	found, err := cluster.Metadata.Resource(resource.GroupVersionResource).Namespace(namespace).Get(ctx, owner.Name, metav1.GetOptions{})
	switch {
	case apierrors.IsForbidden(err):
		l.refused = "get " + resource.Resource
	case err != nil && !apierrors.IsNotFound(err):
		return nil, err
	case err == nil && found.UID == owner.UID:
		return found.OwnerReferences, nil
	}
	return nil, nil
}
