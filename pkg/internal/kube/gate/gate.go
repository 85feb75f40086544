// Package gate finds out what data would go with an object if it were deleted. It only reads,
// and sends no request until it is asked about an object.
package gate

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/phrase"
)

// maxAge is how long a list of a namespace's PersistentVolumeClaims is reused.
const maxAge = time.Second

// Gate judges deletions in one cluster. It is safe for concurrent use.
type Gate struct {
	Cluster *kube.Cluster
	Log     *slog.Logger

	mu    sync.Mutex
	lists map[string]*claimList
	// existing holds, for each namespace that RecordExistingClaims has seen, the PersistentVolumeClaims that were there.
	existing map[string]map[types.UID]bool
}

// Deletion describes a deletion that has not been made yet.
type Deletion struct {
	Object kube.Object
	// Live is nil if the object has not been read. Its manifest then stands in for it.
	Live *unstructured.Unstructured
	// Orphan is set if what the object owns is to stay.
	Orphan bool
	// New is set if this run made the object, so that only what it has taken over counts.
	New bool
}

// Loss says what the deletion would destroy. With an error, the loss is unknown.
func (g *Gate) Loss(ctx context.Context, d Deletion) (change.Loss, error) {
	state := d.Object.Object
	if d.Live != nil {
		state.Body = d.Live.Object
	}
	takesClaims := retention(state, "whenDeleted") == "Delete"
	switch {
	case !d.New && (d.Object.Protected() || state.Kept() || hasOperatorFinalizer(state)):
		return change.Loss{Known: true, Itself: true}, nil
	case d.Orphan:
		return change.Loss{Known: true}, nil
	}
	found, err := g.listClaims(ctx, d.Object.Namespace)
	if err != nil {
		return change.Loss{}, fmt.Errorf("find the PersistentVolumeClaims that go with %s: %w", d.Object.Key(), err)
	}
	names, err := g.claimsTaken(found, d, state)
	switch {
	case len(names) > 0:
		return change.Loss{Known: true, Takes: "PersistentVolumeClaim " + phrase.List(names, 1)}, nil
	case err != nil:
		return change.Loss{}, fmt.Errorf("find the PersistentVolumeClaims that go with %s: %w", d.Object.Key(), err)
	case takesClaims && (!d.New || found.missingPermission != ""):
		return change.Loss{Known: true, Takes: "its PersistentVolumeClaims"}, nil
	case found.missingPermission != "" && !scheme.Scheme.Recognizes(d.Object.GroupVersionKind()):
		g.Log.Warn(fmt.Sprintf("without the RBAC permission to %s, every custom resource counts as holding data", found.missingPermission))
		return change.Loss{Known: true, Takes: "whatever data it owns"}, nil
	}
	return change.Loss{Known: true}, nil
}

// claimsTaken names the older claims that would go with the object. With an error, there may be more.
func (g *Gate) claimsTaken(found *claimList, d Deletion, state manifest.Object) (names []string, doubt error) {
	takesClaims := retention(state, "whenDeleted") == "Delete"
	for _, claim := range found.claims {
		switch {
		case g.isNew(claim, d):
		case claim.ownedBy(d) || takesClaims && isClaimOf(state, claim.Name):
			names = append(names, claim.Name)
		case doubt == nil:
			doubt = claim.doubt(d)
		}
	}
	slices.Sort(names)
	return names, doubt
}

// ListClaimsAhead saves a round trip for the deletions that are about to follow in a namespace.
func (g *Gate) ListClaimsAhead(ctx context.Context, namespace string) {
	_, _ = g.listClaims(ctx, namespace) // Loss asks again after a failure
}

// RecordExistingClaims notes which PersistentVolumeClaims a namespace has before anything is written there.
// Without it, creation times decide which are new, and a claim made in the same second as its owner counts as old.
func (g *Gate) RecordExistingClaims(ctx context.Context, namespace string) {
	found, err := g.listClaims(ctx, namespace)
	if err != nil || found.missingPermission != "" {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.existing == nil {
		g.existing = map[string]map[types.UID]bool{}
	}
	if g.existing[namespace] == nil {
		g.existing[namespace] = map[types.UID]bool{}
		for _, claim := range found.claims {
			g.existing[namespace][claim.UID] = true
		}
	}
}

func (g *Gate) isNew(c claim, d Deletion) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if existing := g.existing[c.Namespace]; existing != nil {
		return !existing[c.UID]
	}
	return d.New && c.CreationTimestamp.After(d.Live.GetCreationTimestamp().Time)
}

// ManifestShowsLoss reports whether the manifest alone shows that deleting the object destroys data.
func ManifestShowsLoss(object manifest.Object) bool {
	return !object.Kept() && (object.Protected() || retention(object, "whenDeleted") == "Delete")
}
