package apply

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/managed"
	"github.com/helmright/helmright/pkg/internal/phrase"
)

// OnConflict says what an apply does about a field that another manager has set to another value.
type OnConflict int

// The zero OnConflict overwrites nothing.
const (
	Refuse OnConflict = iota
	ForceWithWarning
	Force
)

// conflict is a field that another manager holds.
type conflict struct{ field, manager string }

type conflicts []conflict

func (cs conflicts) String() string {
	const shown = 10
	var parts []string
	for _, c := range cs {
		parts = append(parts, fmt.Sprintf("%s (field manager %q)", c.field, c.manager))
	}
	return phrase.List(parts, shown)
}

func (cs conflicts) refusal() error {
	return fmt.Errorf("server-side apply conflicts with what others have set: %s; "+
		"overwrite that with forceConflicts: true, or leave it to them with driftIgnore or by taking it out of the chart", cs)
}

// conflictsIn reads the server's answer to an apply that was not forced.
func conflictsIn(err error) conflicts {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok || status.ErrStatus.Details == nil {
		return nil
	}
	var found conflicts
	for _, cause := range status.ErrStatus.Details.Causes {
		if cause.Type != metav1.CauseTypeFieldManagerConflict {
			continue
		}
		manager := strings.TrimPrefix(cause.Message, "conflict with ")
		if quoted, err := strconv.QuotedPrefix(manager); err == nil {
			manager, _ = strconv.Unquote(quoted) // it was found to be well quoted
		}
		found = append(found, conflict{strings.TrimPrefix(cause.Field, "."), manager})
	}
	slices.SortFunc(found, func(a, b conflict) int { return strings.Compare(a.field, b.field) })
	return found
}

// beforeFirstApply is the server's name for whoever wrote an object that had no managedFields.
const beforeFirstApply = "before-first-apply"

// settle returns the body for a forced apply, and the conflicts that nothing allows it to force.
// Allowed are those with our own earlier writes, those in ignored fields, and the drift that was shown.
func (m Merge) settle(found conflicts) (body map[string]any, unresolved conflicts) {
	body = runtime.DeepCopyJSON(m.applied())
	paths := managed.Paths(m.Live)
	for _, c := range found {
		switch path, known := paths[c.field]; {
		case c.manager == kube.FieldManager || c.manager == beforeFirstApply:
		case known && m.Ignoring != nil && agreeAt(path, m.Ignoring, m.Live):
			m.keepUnlessChanged(body, path)
		case !known || agreeAt(path, m.Drifted, m.Repaired):
			unresolved = append(unresolved, c)
		}
	}
	return body, unresolved
}

func agreeAt(path fieldpath.Path, a, b map[string]any) bool {
	first, _ := managed.Lookup(a, path)
	second, _ := managed.Lookup(b, path)
	return reflect.DeepEqual(first, second)
}

// keepUnlessChanged puts a field's live value into the body, unless the chart changes that field.
func (m Merge) keepUnlessChanged(body map[string]any, path fieldpath.Path) {
	changes := func(earlier map[string]any) bool { return !agreeAt(path, earlier, m.Wanted) }
	if changes(m.Good) || slices.ContainsFunc(m.Tried, changes) {
		return
	}
	parent, _ := managed.Lookup(body, path[:len(path)-1])
	if name := path[len(path)-1].FieldName; name != nil && asMap(parent) != nil {
		asMap(parent)[*name], _ = managed.Lookup(m.Live, path)
	}
}

// CheckConflicts fails if Update would fail for a conflict. It writes nothing, and leaves other refusals to Update.
func (s ServerSide) CheckConflicts(ctx context.Context, object kube.Object, m Merge) error {
	if s.OnConflict != Refuse || !managed.Others(m.Live, kube.FieldManager).Held {
		return nil
	}
	_, err := s.send(ctx, object, m.applied(), metav1.ApplyOptions{DryRun: []string{metav1.DryRunAll}})
	if _, unresolved := m.settle(conflictsIn(err)); len(unresolved) > 0 {
		return &WriteError{Verb: "update", Object: object, Err: unresolved.refusal()}
	}
	return nil
}
