package drift_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/helmright/helmright/pkg/internal/kube/drift"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
)

func TestIgnoredChanges(t *testing.T) {
	for name, c := range map[string]struct {
		path, rendered, stored, live string
		// changed says whether it counts as a change, and written is what an upgrade writes.
		changed bool
		written string
	}{
		"the live value wins": {"spec.a", "{a: new, b: 1}", "{a: old, b: 1}", "{a: live, b: 2}", false, "{a: live, b: 1}"},
		"another field":       {"spec.a", "{a: new, b: 2}", "{a: old, b: 1}", "{a: old, b: 1}", true, "{a: old, b: 2}"},
		"a new field":         {"spec.in.a", "{in: {a: new}}", "{}", "{}", false, "{in: {a: new}}"},
		"a dropped field":     {"spec.in.a", "{}", "{in: {a: old}}", "{in: {a: live}}", false, "{in: {a: live}}"},
		"a mapping": {
			"spec.in", "{in: {a: new, b: new}}", "{in: {a: old}}", "{in: {a: live, theirs: x}}", false, "{in: {a: live, b: new}}",
		},
		"the whole object": {"", "{a: new}", "{a: old}", "{a: live, theirs: x}", false, "{a: live}"},
		"items by name": {
			"spec.env[*].value", "{env: [{name: B, value: new}, {name: A, value: new}]}", "{env: [{name: A, value: old}]}",
			"{env: [{name: X, value: x}, {name: A, value: live}]}", true, "{env: [{name: B, value: new}, {name: A, value: live}]}",
		},
		"a dropped item": {
			"spec.env[name=A]", "{env: [{name: B}]}", "{env: [{name: A}, {name: B}]}", "{}", false, "{env: [{name: A}, {name: B}]}",
		},
		"by position": {"spec.args[1]", "{args: [a, new]}", "{args: [a, old]}", "{args: [b, live]}", false, "{args: [a, live]}"},
	} {
		t.Run(name, func(t *testing.T) {
			object := func(fields string) manifest.Object {
				return must(manifest.Parse("apiVersion: example.test/v1\nkind: Widget\nmetadata: {name: w}\nspec: " + fields))[0]
			}
			rendered := object(c.rendered)
			stored := object(c.stored).Body
			rules := []spec.DriftRule{{Kind: "Widget", Path: c.path}}
			if difference := cmp.Diff(stored, drift.AsStored(rendered, stored, rules).Body); (difference != "") != c.changed {
				t.Errorf("changed should be %t:\n%s", c.changed, difference)
			}
			if difference := cmp.Diff(object(c.written).Body,
				drift.WithKeptValues(rendered, stored, object(c.live).Body, rules).Body); difference != "" {
				t.Errorf("written (-want +got):\n%s", difference)
			}
			if difference := cmp.Diff(object(c.rendered).Body, rendered.Body); difference != "" {
				t.Errorf("the argument was changed:\n%s", difference)
			}
		})
	}
}
