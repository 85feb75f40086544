package apply

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/managed"
)

// ServerSide is a Client that creates and updates by server-side apply. It is safe for concurrent use.
type ServerSide struct {
	*Client
	OnConflict OnConflict
}

// Create makes the object with the given body. Unlike a bare apply, it fails if the object exists.
func (s ServerSide) Create(ctx context.Context, object kube.Object, body *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	if !object.Addressable() {
		return s.Client.Create(ctx, object, body) // an apply needs a name
	}
	// The server ignores this version if the object is absent. No existing object has it, so for one of those the apply conflicts.
	createOnly := body.DeepCopy()
	createOnly.SetResourceVersion("1")
	var made *unstructured.Unstructured
	// Objects that count against one quota conflict too.
	err := retry.RetryOnConflict(conflictBackoff, func() (err error) {
		made, err = s.createOrFind(ctx, object, body, func(ctx context.Context) (*unstructured.Unstructured, error) {
			return s.send(ctx, object, createOnly.Object, metav1.ApplyOptions{DryRun: s.dryRun()})
		})
		if apierrors.IsConflict(err) {
			if live, _ := s.Get(ctx, object); live != nil {
				return apierrors.NewAlreadyExists(object.Resource.GroupResource(), object.Name)
			}
		}
		return err
	})
	switch {
	case apierrors.IsForbidden(err) && strings.Contains(err.Error(), "cannot patch"):
		// The RBAC permissions for hooks and for crds/ need not include patch.
		return s.Client.Create(ctx, object, body)
	case err != nil:
		return nil, &WriteError{Verb: "create", Object: object, Err: err}
	}
	s.Log.Debug("created " + object.Key().String())
	s.created.Store(made.GetUID(), true)
	return made, nil
}

// Update brings a live object to what the merge wants. One that is not Complete is patched client-side.
func (s ServerSide) Update(ctx context.Context, object kube.Object, m Merge) error {
	if !m.Complete {
		return s.Client.Update(ctx, object, m)
	}
	var err error
	if len(managed.Entries(m.Live)) == 0 {
		// The server does not know which fields are ours, so it would remove none.
		m.Live, err = s.merge(ctx, object, m)
	}
	if err == nil {
		err = s.apply(ctx, object, m)
	}
	checkCreate := sync.OnceValue(func() error { return s.CheckCreate(ctx, object, m) })
	if apierrors.IsInvalid(err) && !apierrors.IsInvalid(checkCreate()) {
		// An apply keeps defaults that the change rules out, as the strategy Recreate does rollingUpdate. A patch drops them.
		if patched, patchErr := s.merge(ctx, object, m); patchErr == nil {
			m.Live, err = patched, nil
			if !s.DryRun {
				err = s.apply(ctx, object, m)
			}
		}
	}
	if err == nil {
		_, err = s.patch(ctx, object, m, Merge.secretKeysPatch)
	}
	return s.refusal(ctx, object, m, err, checkCreate)
}

func (s ServerSide) apply(ctx context.Context, object kube.Object, m Merge) (err error) {
	if m.Live, err = s.migrateManagedFields(ctx, object, m, metav1.ManagedFieldsOperationApply); err != nil {
		return err
	}
	s.Log.Debug("applying " + object.Key().String())
	// Forcing at once would overwrite an ignored field that is part of a larger value.
	force := s.OnConflict == Force && m.Ignoring == nil
	_, err = s.send(ctx, object, m.applied(), metav1.ApplyOptions{Force: force, DryRun: s.dryRun()})
	found := conflictsIn(err)
	if len(found) == 0 {
		return err
	}
	wanted, unresolved := m.settle(found)
	if len(unresolved) > 0 && s.OnConflict == Refuse {
		return unresolved.refusal()
	}
	_, err = s.send(ctx, object, wanted, metav1.ApplyOptions{Force: true, DryRun: s.dryRun()})
	if len(unresolved) > 0 && s.OnConflict == ForceWithWarning && !s.DryRun && (err == nil || apierrors.IsInvalid(err)) {
		s.Log.Warn(fmt.Sprintf("%s: forcing a conflict over what others have set: %s; "+
			"serverSide: true makes this an error, and forceConflicts: true accepts it", object.Key(), unresolved))
	}
	return err
}

// applied is the body of a server-side apply.
func (m Merge) applied() map[string]any {
	m.Wanted = m.keepingFilledIn(true)
	return m.withoutNullStringData()
}

func (s ServerSide) send(
	ctx context.Context, object kube.Object, body map[string]any, options metav1.ApplyOptions,
) (*unstructured.Unstructured, error) {
	// A stored manifest may name an earlier version of the API.
	body = maps.Clone(body)
	body["apiVersion"] = object.APIVersion
	options.FieldManager = kube.FieldManager
	applied, err := s.Cluster.ClientFor(object).Apply(ctx, object.Name, &unstructured.Unstructured{Object: body}, options)
	if err != nil && strings.Contains(err.Error(), "failed to create typed patch object") {
		err = fmt.Errorf("%w; server-side apply refuses unknown fields, wrong types and repeated list items: "+
			"correct the chart, or set serverSide: false", err)
	}
	return applied, err
}

// secretKeysPatch removes a Secret's stale keys, which an apply cannot tell from those that have to stay.
func (m Merge) secretKeysPatch() (types.PatchType, []byte, error) {
	data := map[string]any{}
	for _, key := range m.staleSecretKeys() {
		data[key] = nil
	}
	if len(data) == 0 {
		return "", nil, nil
	}
	patch, err := json.Marshal(map[string]any{"data": data})
	return types.MergePatchType, patch, err
}
