package helm

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"

	"github.com/helmright/helmright/pkg/internal/kube"
)

// refusal is the API server's no to a write.
type refusal struct {
	verb   string
	object Object
	err    error
	// immutable is set if the object is valid as wanted, yet cannot be changed into that.
	immutable bool
	protected bool
}

// echo matches a value that the server quotes back, which can be the whole object.
var echo = regexp.MustCompile(`(?s)Invalid value: (?:"(?:[^"\\]|\\.)*"|[\w.\[\]]*\{.*\}): `)

func (r *refusal) Error() string {
	message := echo.ReplaceAllStringFunc(r.err.Error(), func(quoted string) string {
		if len(quoted) > 200 || r.object.Kind == "Secret" {
			return "Invalid value: "
		}
		return quoted
	})
	message = fmt.Sprintf("%s %s: %s", r.verb, r.object.Key(), message)
	switch {
	case r.immutable && r.protected:
		return message + "; this cannot be changed in place, and no reinstall deletes an object that may hold data: undo the change, or replace the object yourself"
	case r.immutable:
		return message + "; this cannot be changed in place: undo the change, or allow a reinstall with updateStrategy: reinstallIfForbidden"
	}
	return message
}

func (r *refusal) Unwrap() error { return r.err }

func (w *Writer) create(ctx context.Context, object Object, body *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	if object.Name == "" {
		ctx = kube.Once(ctx) // a second try would get a second generated name
	}
	var made *unstructured.Unstructured
	// Objects that count against one quota conflict over it.
	err := retry.RetryOnConflict(retry.DefaultBackoff, func() (err error) {
		made, err = w.resourceOf(object).Create(ctx, body, metav1.CreateOptions{FieldManager: kube.FieldManager, DryRun: w.dryRun})
		return err
	})
	if err != nil {
		return nil, &refusal{verb: "create", object: object, err: err}
	}
	w.Log.Debug("created " + object.Key().String())
	if w.created == nil {
		w.created = map[types.UID]bool{}
	}
	w.created[made.GetUID()] = true
	return made, nil
}

// change patches an object, or replaces it if the release says `force`.
func (w *Writer) change(ctx context.Context, object Object, m merge) error {
	var err error
	if client := w.resourceOf(object); w.Options.Force {
		body := &unstructured.Unstructured{Object: m.wanted}
		err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
			current, err := client.Get(ctx, object.Name, metav1.GetOptions{})
			if err != nil {
				return err
			}
			replacement := body.DeepCopy()
			replacement.SetResourceVersion(current.GetResourceVersion())
			_, err = client.Update(ctx, replacement, metav1.UpdateOptions{FieldManager: kube.FieldManager, DryRun: w.dryRun})
			return err
		})
	} else if err = w.patch(ctx, object, m); apierrors.IsInvalid(err) && !m.twoWay {
		// Somebody's edit can clash with the chart's fields, as valueFrom does with value, and has to go for a repair.
		if m.wholeLists = true; w.patch(ctx, object, m) == nil {
			err = nil
		}
	}
	if err == nil {
		return nil
	}
	return &refusal{
		verb: "update", object: object, err: err,
		immutable: apierrors.IsInvalid(err) && w.validAnew(ctx, object, m.wanted),
		protected: protected(object, &unstructured.Unstructured{Object: m.live}),
	}
}

func (w *Writer) patch(ctx context.Context, object Object, m merge) error {
	kind, patch, err := m.patch()
	if err != nil || patch == nil {
		return err
	}
	w.Log.Debug("patching " + object.Key().String())
	_, err = w.resourceOf(object).Patch(ctx, object.Name, kind, patch, metav1.PatchOptions{FieldManager: kube.FieldManager, DryRun: w.dryRun})
	return err
}

// validAnew asks whether the object could be created if it were not there. The wording of a
// refusal cannot tell: "Forbidden" is also said of objects that a reinstall would fail on too.
func (w *Writer) validAnew(ctx context.Context, object Object, wanted map[string]any) bool {
	_, err := w.resourceOf(object).Create(ctx, &unstructured.Unstructured{Object: wanted},
		metav1.CreateOptions{FieldManager: kube.FieldManager, DryRun: []string{metav1.DryRunAll}})
	// The server validates before it looks for the name. The present object may hold the port or the quota.
	return err == nil || apierrors.IsAlreadyExists(err) ||
		strings.Contains(err.Error(), "already allocated") || strings.Contains(err.Error(), "exceeded quota")
}

// remove deletes exactly the live object that was read.
func (w *Writer) remove(ctx context.Context, object Object, live *unstructured.Unstructured, cascade metav1.DeletionPropagation) error {
	err := w.resourceOf(object).Delete(ctx, object.Name, metav1.DeleteOptions{
		Preconditions: metav1.NewUIDPreconditions(string(live.GetUID())), PropagationPolicy: &cascade, DryRun: w.dryRun,
	})
	if err == nil || apierrors.IsNotFound(err) || apierrors.IsConflict(err) {
		w.Log.Debug("deleted " + object.Key().String())
		return nil
	}
	return &refusal{verb: "delete", object: object, err: err}
}

// spares reports whether an object must outlive this write, and says so.
func (w *Writer) spares(object Object, live *unstructured.Unstructured) bool {
	if !w.careful || !protected(object, live) || w.created[live.GetUID()] {
		return false
	}
	w.warnOfKept(object)
	return true
}

func (w *Writer) warnOfKept(object Object) {
	w.Log.Warn(fmt.Sprintf("kept %s, which may hold data; delete it yourself to have it removed or made anew", object.Key()))
}

// flatten lists the errors that errors.Join has joined.
func flatten(err error) []error {
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok {
		return slices.DeleteFunc([]error{err}, func(err error) bool { return err == nil })
	}
	var all []error
	for _, inner := range joined.Unwrap() {
		all = append(all, flatten(inner)...)
	}
	return all
}

// Reinstallable reports whether err is nothing but refusals that a reinstall would get past.
func Reinstallable(err error) bool {
	return err != nil && !slices.ContainsFunc(flatten(err), func(err error) bool {
		refused, ok := errors.AsType[*refusal](err)
		return !ok || !refused.immutable || refused.protected
	})
}
