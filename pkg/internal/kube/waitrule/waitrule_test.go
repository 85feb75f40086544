package waitrule

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/spec"
)

func widget(t testing.TB) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	if err := object.UnmarshalJSON([]byte(`{"kind": "Widget", "metadata": {"generation": 2}, "status": {
		"phase": "Issued", "token": "a=b", "replicas": 3, "none": null, "observedGeneration": 2, "conditions": [
			{"type": "Ready", "status": "True", "observedGeneration": 2},
			{"type": "Synced", "status": "False", "reason": "Lag", "message": "5 s behind", "observedGeneration": 2},
			{"type": "Old", "status": "True", "observedGeneration": 1}, "junk"]}}`)); err != nil {
		t.Fatal(err)
	}
	return object
}

var outcomes = map[string]string{
	"create":                           "",
	"Delete":                           "still exists",
	"condition=ready":                  "",
	"condition=Synced=false":           "",
	"condition=Synced":                 "has Synced=False: Lag: 5 s behind",
	"condition=Old":                    "has the condition Old only for an earlier generation",
	"condition=Other":                  "has no condition Other yet",
	"jsonpath={.status.phase}=Issued":  "",
	"jsonpath='{.status.phase}'='Due'": "has Issued at {.status.phase}, not Due",
	"jsonpath=status.replicas=3":       "",
	"jsonpath={.status.token}=a=b":     "",
	"jsonpath={.status.conditions}":    "",
	"jsonpath={.status.none}":          "has nothing at {.status.none} yet",
	"jsonpath={.status.conditions[9]}": "has nothing at {.status.conditions[9]} yet",
	"jsonpath={.status}=x":             "error: {.status} finds a map or a list; lead it to a single value",

	"jsonpath={.status.conditions[*].type}=Ready":                   "error: {.status.conditions[*].type} finds 3 values; narrow it to one",
	`jsonpath={.status.conditions[?(@.type=="Ready")].status}=True`: "",
}

func TestUnmet(t *testing.T) {
	for written, want := range outcomes {
		rule, err := Parse(spec.WaitRule{Kind: "Widget", For: written})
		if err != nil {
			t.Fatal(err)
		}
		got, err := rule.Unmet(widget(t))
		if err != nil {
			got = "error: " + err.Error()
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", written, got, want)
		}
		if unmet, _ := rule.Unmet(nil); (unmet == "") != (rule.Type == Delete) {
			t.Errorf("%s: of an absent object, got %q", written, unmet)
		}
	}
}

func TestStatusOfAnEarlierGenerationMeetsNoRule(t *testing.T) {
	for observed, stale := range map[any]bool{int64(1): true, "1": true, int64(2): false, "2": false, "5d9c7b": false, nil: false} {
		object := &unstructured.Unstructured{Object: map[string]any{
			"metadata": map[string]any{"generation": int64(2)},
			"status": map[string]any{
				"observedGeneration": observed, "phase": "Healthy", "conditions": []any{map[string]any{"type": "Healthy", "status": "True"}},
			},
		}}
		for written, readsStatus := range map[string]bool{
			"condition=Healthy": true, "jsonpath={.status.phase}=Healthy": true, "jsonpath=status.phase": true,
			"jsonpath={.metadata.generation}=2": false,
		} {
			rule, err := Parse(spec.WaitRule{Kind: "Rollout", For: written})
			if err != nil {
				t.Fatal(err)
			}
			if unmet, err := rule.Unmet(object); err != nil || (unmet != "") != (stale && readsStatus) {
				t.Errorf("%s with the observedGeneration %#v: got %q, %v", written, observed, unmet, err)
			}
		}
	}
}

func TestValueOfASecretIsNotRepeated(t *testing.T) {
	rule, _ := Parse(spec.WaitRule{Kind: "Secret", For: "jsonpath={.data.key}=x"})
	got, _ := rule.Unmet(&unstructured.Unstructured{Object: map[string]any{"kind": "Secret", "data": map[string]any{"key": "aHVudGVyMg=="}}})
	if want := "has another value at {.data.key}"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBadRules(t *testing.T) {
	bad := []spec.WaitRule{
		{For: "create"}, {Kind: "a/b", For: "create"}, {Kind: "A", Name: "db-[", For: "create"}, {Kind: "A", Name: "ns/db", For: "create"},
	}
	for _, written := range []string{
		"", "Ready", "condition", "condition=", "condition=Ready=", "condition= Ready", "jsonpath=", "jsonpath={}", "jsonpath={.a}=",
		"jsonpath={.a", "jsonpath={.a}==b", "jsonpath={.a}{.b}", "jsonpath={.a[}=b", "jsonpath=" + strings.Repeat(".a", longestFor),
	} {
		bad = append(bad, spec.WaitRule{Kind: "A", For: written})
	}
	for _, written := range bad {
		if _, err := Parse(written); err == nil {
			t.Errorf("%+v was accepted", written)
		}
	}
}

func TestMatches(t *testing.T) {
	for written, want := range map[spec.WaitRule]bool{
		{Kind: "cluster"}: true, {Kind: "Cluster.example.test", Name: "db-*"}: true, {Kind: "Cluster", Name: "db-main"}: true,
		{Kind: "Cluster.other.test"}: false, {Kind: "Cluster", Name: "db"}: false, {Kind: "Pool"}: false,
	} {
		if got := (Rule{WaitRule: written}).Matches("example.test", "Cluster", "db-main"); got != want {
			t.Errorf("%+v: got %v", written, got)
		}
	}
}

// FuzzParse holds that no rule panics, and that one which is accepted never passes an object that is absent.
func FuzzParse(f *testing.F) {
	for written := range outcomes {
		f.Add("db-*", written)
	}
	object := widget(f)
	f.Fuzz(func(t *testing.T, name, written string) {
		rule, err := Parse(spec.WaitRule{Kind: "Widget", Name: name, For: written})
		if err != nil {
			return
		}
		_, _ = rule.Unmet(object)
		if unmet, _ := rule.Unmet(nil); unmet == "" && !strings.EqualFold(written, "delete") {
			t.Errorf("%q holds for an absent object", written)
		}
		if rule.Exact() && !rule.Matches("", "Widget", name) {
			t.Errorf("the exact name %q does not match itself", name)
		}
	})
}
