package selector

import (
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/spec"
)

func TestExcludes(t *testing.T) {
	for _, c := range []struct {
		ours, theirs string
		want         bool
	}{
		{"a=1", "a=2", true}, {"a=1,b=1", "b=2", true}, {"a=1 a=3", "a=2", true},
		{"a=1 a=2", "a=2", false}, {"a=1", "b=2", false}, {"a!=1", "a=1", false}, {"", "a=1", false}, {"a=1", "", false},
	} {
		ours, _ := Parse(strings.Fields(c.ours))
		theirs, _ := Parse(strings.Fields(c.theirs))
		if got := ours.Excludes(theirs); got != c.want {
			t.Errorf("%q excludes %q: got %v", c.ours, c.theirs, got)
		}
	}
}

// FuzzParse holds a selector to meaning what it spells, and each term to being the opposite of its negation.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{"a=b", "a!=b,c=d", "app.kubernetes.io/name=x+y", "", "a=", "=b", "a==b", "a=b,", "a = b", "a=b\n"} {
		f.Add(seed, "b")
	}
	f.Fuzz(func(t *testing.T, text, label string) {
		selector, err := Parse([]string{text})
		if err != nil {
			return
		}
		var spelled []string
		for _, term := range selector[0] {
			spelled = append(spelled, term.Key+map[bool]string{true: "!=", false: "="}[term.Not]+term.Value)
			opposite := Term{term.Key, term.Value, !term.Not}
			labels := map[string]string{term.Key: label}
			if (Selector{{term}}).Matches(labels) == (Selector{{opposite}}).Matches(labels) || (Selector{{term}}).Matches(nil) != term.Not {
				t.Errorf("%+v on %v", term, labels)
			}
		}
		if got := strings.Join(spelled, ","); got != text {
			t.Errorf("%q was read as %q", text, got)
		}
	})
}

// FuzzNeed holds a need to ending in what was written, and to meaning the same once written in full.
func FuzzNeed(f *testing.F) {
	for _, seed := range []string{"a", "ns/a", "ctx/ns/a", "arn:aws:eks/cluster/ns/a", "ctx//a", "/", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		id := Need(text, spec.ID{Context: "own/context", Namespace: "own", Name: "own"})
		full := id.Context + "/" + id.Namespace + "/" + id.Name
		if !strings.HasSuffix(full, text) || Need(full, spec.ID{}) != id {
			t.Errorf("%q was read as %+v", text, id)
		}
	})
}
