package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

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
		"overwrite that with forceConflicts: true, or leave it to them by taking it out of the chart", cs)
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

// unresolved leaves out the conflicts that may be forced: those with our own earlier writes, and drift that is to be repaired.
func (s ServerSide) unresolved(ctx context.Context, object kube.Object, m Merge, found conflicts) conflicts {
	found = slices.DeleteFunc(found, func(c conflict) bool { return c.manager == kube.FieldManager || c.manager == beforeFirstApply })
	if len(found) == 0 || !m.RepairDrift || m.Good == nil {
		return found
	}
	// The fields that have drifted are those in which the good revision would conflict too.
	drifted := conflictsIn(s.try(ctx, object, m.Good))
	return slices.DeleteFunc(found, func(c conflict) bool { return slices.Contains(drifted, c) })
}

// CheckConflicts fails if Update would fail for a conflict. It writes nothing, and leaves other refusals to Update.
func (s ServerSide) CheckConflicts(ctx context.Context, object kube.Object, m Merge) error {
	if s.OnConflict != Refuse || !managed.Others(m.Live, kube.FieldManager).Held {
		return nil
	}
	if unresolved := s.unresolved(ctx, object, m, conflictsIn(s.try(ctx, object, m.Wanted))); len(unresolved) > 0 {
		return &WriteError{Verb: "update", Object: object, Err: unresolved.refusal()}
	}
	return nil
}
