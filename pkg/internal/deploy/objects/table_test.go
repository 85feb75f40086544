package objects

import (
	"fmt"
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
)

var key = manifest.Key{Kind: "ConfigMap", Name: "x"}

// holdingsOf reads the way of one object through releases, such as "a:manifest>" and "b:>hook".
func holdingsOf(words []string) []Holding {
	entries := func(places string) (entries []Entry) {
		for _, place := range strings.FieldsFunc(places, func(r rune) bool { return r == '+' }) {
			entries = append(entries, Entry{Key: key, Place: Place(place)})
		}
		return entries
	}
	var holdings []Holding
	for _, word := range words {
		name, way, _ := strings.Cut(word, ":")
		name, cluster, _ := strings.Cut(name, "@")
		before, after, _ := strings.Cut(way, ">")
		holdings = append(holdings, Holding{
			Cluster: spec.ClusterID(cluster), Release: spec.ID{Name: name}, Before: entries(before), After: entries(after),
		})
	}
	return holdings
}

// judged gives each release's verdict.
func judged(text string) string {
	holdings := holdingsOf(strings.Fields(text))
	var verdicts []string
	for _, h := range holdings {
		v := New(holdings).Of(h)
		if move, ok := v.Out[key]; ok {
			verdicts = append(verdicts, fmt.Sprintf("%s gives to %s", h.Release, move.Taker))
		}
		if move, ok := v.In[key]; ok {
			verdicts = append(verdicts, fmt.Sprintf("%s takes from %s", h.Release, move.Giver))
		}
		if other, ok := v.Contested[key]; ok {
			verdicts = append(verdicts, fmt.Sprintf("%s clashes with %s", h.Release, other))
		}
	}
	return strings.Join(verdicts, ", ")
}

func TestWhoGivesAndWhoTakes(t *testing.T) {
	for text, want := range map[string]string{
		"a:manifest>":                         "",
		"a:>manifest":                         "",
		"a:manifest> b:>manifest":             "a gives to b, b takes from a",
		"b:>manifest a:manifest>":             "b takes from a, a gives to b",
		"a@east:manifest> b@west:>manifest":   "",
		"a:manifest>manifest b:>manifest":     "",
		"a:manifest> b:manifest>manifest":     "a gives to b",
		"a:manifest>hook":                     "a gives to a, a takes from a",
		"a:manifest>crds":                     "a gives to a, a takes from a",
		"a:crds>manifest":                     "a takes from a",
		"a:crds>crds+manifest":                "a takes from a",
		"a:hook>manifest":                     "a takes from a",
		"a:hook> b:>manifest":                 "b takes from a",
		"a:hook>hook b:>manifest":             "",
		"a:crds> b:>crds":                     "",
		"a:manifest> b:>hook":                 "a gives to b, b takes from a",
		"a:manifest>hook b:>manifest":         "a gives to b, b takes from a",
		"a:>manifest b:>manifest":             "b clashes with a",
		"a:manifest> b:>manifest c:>manifest": "a gives to b, b takes from a, c clashes with b",
	} {
		if got := judged(text); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}
