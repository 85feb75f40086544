package apply

import (
	"context"
	"errors"
	"fmt"
	"net/http/httptrace"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/util/retry"

	"github.com/helmright/helmright/pkg/internal/kube"
)

// A generated name has the API server's form: the prefix, cut so that the whole fits a label, and a random ending.
const (
	randomLength = 5
	maxPrefix    = 63 - randomLength
)

// Create makes the object with the given body, and returns it as the server has it.
//
// It generates the name of an object with generateName itself. A request whose reply was lost can then be
// repeated without making a second object, and the first can be found.
func (c *Client) Create(ctx context.Context, object kube.Object, body *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	body = body.DeepCopy()
	prefix, named := body.GetGenerateName(), object
	generated := object.Name == "" && prefix != ""
	var created *unstructured.Unstructured
	// Objects that count against one quota conflict over it.
	retriable := func(err error) bool { return apierrors.IsConflict(err) || generated && apierrors.IsAlreadyExists(err) }
	err := retry.OnError(retry.DefaultBackoff, retriable, func() (err error) {
		if generated {
			named.Name = prefix[:min(len(prefix), maxPrefix)] + rand.String(randomLength)
			body.SetName(named.Name)
		}
		created, err = c.createOrFind(ctx, named, body, func(ctx context.Context) (*unstructured.Unstructured, error) {
			return c.Cluster.ClientFor(object).Create(ctx, body, metav1.CreateOptions{FieldManager: kube.FieldManager, DryRun: c.dryRun()})
		})
		return err
	})
	if err != nil {
		return nil, &WriteError{Verb: "create", Object: named, Err: err}
	}
	c.Log.Debug("created " + named.Key().String())
	c.created.Store(created.GetUID(), true)
	return created, nil
}

// createOrFind looks for the object if a reply was lost. The repeated request may then be refused for anything
// that the first one took: the name, a node port or the rest of a quota.
func (c *Client) createOrFind(ctx context.Context, object kube.Object, body *unstructured.Unstructured,
	create func(context.Context) (*unstructured.Unstructured, error),
) (*unstructured.Unstructured, error) {
	var sent atomic.Int32
	created, err := create(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteHeaders: func() { sent.Add(1) }}))
	_, answered := errors.AsType[*apierrors.StatusError](err)
	if err == nil || c.DryRun || sent.Load() == 0 || sent.Load() == 1 && answered {
		return created, err
	}
	found, readErr := c.Get(ctx, object)
	if readErr != nil && answered {
		// The refusal is not returned, because the caller would then try again under another name.
		return nil, fmt.Errorf("a reply was lost, so it may exist: %w", readErr)
	}
	if found == nil || !madeFrom(found, body) {
		return nil, err
	}
	return found, nil
}

// madeFrom reports whether the live object has the body's annotations. They name its owner, so nobody else has created it.
func madeFrom(live, body *unstructured.Unstructured) bool {
	found := live.GetAnnotations()
	for name, value := range body.GetAnnotations() {
		if found[name] != value {
			return false
		}
	}
	return live.GetDeletionTimestamp() == nil
}
