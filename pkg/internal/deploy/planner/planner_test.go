package planner

import (
	"context"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/source/charts"
	"github.com/helmright/helmright/pkg/internal/spec"
)

const settingsMap = "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}"

func release(kubeContext, name, manifest string) *spec.Release {
	return &spec.Release{
		ID: spec.ID{Context: kubeContext, Name: name}, Installed: true, Enabled: true,
		Inputs: func(context.Context) (spec.Inputs, error) {
			return spec.Inputs{Values: map[string]any{"manifest": manifest}}, nil
		},
	}
}

func planFor(t *testing.T, clusters []*fakeCluster, releases ...*spec.Release) (*Planner, *plan.Plan) {
	t.Helper()
	chart := &charts.Chart{Name: "app", Version: "1.0.0"}
	p := &Planner{
		Settings: plan.Settings{Mode: plan.Apply, Reviewed: true},
		Charts:   func(context.Context, *spec.Release) (*charts.Chart, error) { return chart, nil },
		Clusters: func(name string) (*Cluster, error) {
			return clusters[slices.IndexFunc(clusters, func(c *fakeCluster) bool { return c.Context == name })].Cluster, nil
		},
	}
	planned, err := p.Plan(t.Context(), spec.Stages{{{Releases: releases, Selected: releases}}})
	if err != nil || planned.HasErrors() {
		t.Fatalf("planning failed: %v, %+v", err, planned)
	}
	return p, planned
}

func rulesOf(steps ...plan.Step) string {
	var rules []string
	for _, step := range steps {
		for _, finding := range step.Findings {
			rules = append(rules, step.ID.Name+": "+finding.Rule)
		}
	}
	return strings.Join(rules, ", ")
}

func TestReleasesClashOnlyWithinOneCluster(t *testing.T) {
	for _, c := range []struct{ name, eu, us, want string }{
		{"two clusters behind one address", "1", "2", ""},
		{"two contexts of one cluster", "1", "1", "b: contested-object"},
		{"two users who may not ask", "", "", ""},
	} {
		clusters := []*fakeCluster{newFakeCluster("eu", c.eu), newFakeCluster("us", c.us)}
		_, planned := planFor(t, clusters, release("eu", "a", settingsMap), release("us", "b", settingsMap))
		if got := rulesOf(planned.Steps...); got != c.want {
			t.Errorf("%s: the findings are %q, want %q", c.name, got, c.want)
		}
	}
}

func TestOneContextIsNotAskedWhoItIs(t *testing.T) {
	cluster := newFakeCluster("eu", "1")
	planFor(t, []*fakeCluster{cluster}, release("eu", "a", settingsMap), release("eu", "b", ""))
	if asked := cluster.identified.Load(); asked > 0 {
		t.Errorf("it was asked %d times", asked)
	}
}

func TestUnservedKindIsAwaitedOnlyAfterAWrite(t *testing.T) {
	const widget = "{apiVersion: example.test/v1, kind: Widget, metadata: {name: w}}"
	needy := release("eu", "needy", widget)
	needy.Needs = []spec.ID{{Context: "eu", Name: "first"}}
	_, planned := planFor(t, []*fakeCluster{newFakeCluster("eu", "1")}, release("eu", "first", ""), needy, release("eu", "alone", widget))
	if got, want := rulesOf(planned.Steps...), "needy: awaited-kind, alone: unserved-kind"; got != want {
		t.Errorf("the findings are %q, want %q", got, want)
	}
}

func TestRecheckSeesThatAnObjectInTheWayHasGone(t *testing.T) {
	cluster := newFakeCluster("eu", "1")
	cluster.live["settings"] = &unstructured.Unstructured{}
	p, planned := planFor(t, []*fakeCluster{cluster}, release("eu", "a", settingsMap))
	clear(cluster.live)
	again, _ := p.Recheck(t.Context(), planned, planned.Steps[0])
	if before, after := rulesOf(planned.Steps[0]), rulesOf(again); before != "a: foreign-object" || after != "" {
		t.Errorf("the findings were %q, and are %q", before, after)
	}
}
