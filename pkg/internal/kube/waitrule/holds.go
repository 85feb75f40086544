package waitrule

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Unmet says why the rule does not hold, in words that follow the object's name. It is empty if the rule holds.
// The object is nil if it does not exist. An error means that the rule can never hold for an object of this shape.
func (r Rule) Unmet(object *unstructured.Unstructured) (string, error) {
	switch {
	case r.Type == Delete && object != nil:
		return "still exists", nil
	case r.Type == Delete:
		return "", nil
	case object == nil:
		return "does not exist", nil
	case object.GetDeletionTimestamp() != nil:
		return "is being deleted", nil
	case r.Type == Condition:
		return r.unmetCondition(object), nil
	case r.Type == JSONPath && readsStatus(r.subject) && isBehind(object):
		return "has a status only for an earlier generation", nil
	case r.Type == JSONPath:
		return r.unmetPath(object)
	}
	return "", nil
}

// readsStatus reports whether a path leads into the status, other than to its generation.
func readsStatus(path string) bool {
	field, inStatus := strings.CutPrefix(strings.TrimLeft(path, "{$."), "status.")
	return inStatus && !strings.HasPrefix(field, "observedGeneration")
}

func isBehind(object *unstructured.Unstructured) bool {
	observed, known := ObservedGeneration(object)
	return known && observed < object.GetGeneration()
}

// ObservedGeneration returns the generation that an object's status is about, if it names one.
func ObservedGeneration(object *unstructured.Unstructured) (generation int64, known bool) {
	status, _ := object.Object["status"].(map[string]any)
	return generationIn(status)
}

// generationIn also takes a string, which is what Argo Rollouts writes.
func generationIn(fields map[string]any) (generation int64, known bool) {
	switch value := fields["observedGeneration"].(type) {
	case int64:
		return value, true
	case string:
		parsed, err := strconv.ParseInt(value, 10, 64)
		return parsed, err == nil
	}
	return 0, false
}

func (r Rule) unmetCondition(object *unstructured.Unstructured) string {
	found, exists := ConditionOf(object, r.subject)
	switch {
	case !exists:
		return fmt.Sprintf("has no condition %s yet", r.subject)
	case found.Stale:
		return fmt.Sprintf("has the condition %s only for an earlier generation", found.Type)
	case !strings.EqualFold(found.Status, r.value):
		return "has " + found.String()
	}
	return ""
}

// unmetPath never says what it found in a Secret, as that may be a value that nothing has masked.
func (r Rule) unmetPath(object *unstructured.Unstructured) (string, error) {
	compiled, err := compile(r.subject)
	if err != nil {
		return "", err
	}
	results, err := compiled.FindResults(object.Object)
	found := slices.Concat(results...)
	// An index past the end of a list is an error, and the list may yet grow.
	if err != nil || len(found) == 0 || !found[0].IsValid() || found[0].Interface() == nil {
		return fmt.Sprintf("has nothing at %s yet", r.subject), nil
	}
	if len(found) > 1 {
		return "", fmt.Errorf("%s finds %d values; narrow it to one", r.subject, len(found))
	}
	if r.value == "" {
		return "", nil
	}
	switch found[0].Interface().(type) {
	case map[string]any, []any:
		return "", errors.New(r.subject + " finds a map or a list; lead it to a single value")
	}
	got := strings.TrimSpace(fmt.Sprint(found[0].Interface()))
	switch {
	case got == r.value:
		return "", nil
	case object.GetKind() == "Secret":
		return "has another value at " + r.subject, nil
	default:
		return fmt.Sprintf("has %s at %s, not %s", got, r.subject, r.value), nil
	}
}

// StatusCondition is an entry of an object's status.conditions.
type StatusCondition struct {
	Type, Status, Reason, Message string
	// Stale is set if the condition, or else the status, names an earlier generation than the object's.
	Stale bool
	// Since is its lastTransitionTime, or zero.
	Since time.Time
}

// String gives the condition as in "Ready=False: Failover: no primary".
func (c StatusCondition) String() string {
	parts := []string{c.Type + "=" + c.Status, c.Reason, strings.TrimSpace(c.Message)}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}

// Conditions lists an object's conditions. It gives none for a status of another shape.
func Conditions(object *unstructured.Unstructured) []StatusCondition {
	field, _, _ := unstructured.NestedFieldNoCopy(object.Object, "status", "conditions")
	entries, _ := field.([]any)
	var conditions []StatusCondition
	for _, entry := range entries {
		fields, _ := entry.(map[string]any)
		text := func(key string) string { value, _ := fields[key].(string); return value }
		observed, known := generationIn(fields)
		if !known {
			observed, known = ObservedGeneration(object)
		}
		since, _ := time.Parse(time.RFC3339, text("lastTransitionTime"))
		if text("type") != "" {
			conditions = append(conditions, StatusCondition{
				Type: text("type"), Status: text("status"), Reason: text("reason"), Message: text("message"),
				Stale: known && observed < object.GetGeneration(), Since: since,
			})
		}
	}
	return conditions
}

// ConditionOf finds a condition by its type, in any case.
func ConditionOf(object *unstructured.Unstructured, conditionType string) (StatusCondition, bool) {
	for _, condition := range Conditions(object) {
		if strings.EqualFold(condition.Type, conditionType) {
			return condition, true
		}
	}
	return StatusCondition{}, false
}
