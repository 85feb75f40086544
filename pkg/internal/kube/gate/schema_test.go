package gate

import (
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

func decoded(t *testing.T, text string) manifest.Object {
	t.Helper()
	objects, err := manifest.Parse("# a comment keeps it from being read as JSON\n" + text)
	if err != nil {
		t.Fatal(err)
	}
	return objects[0]
}

func TestErasedFields(t *testing.T) {
	const (
		onlyA = "{properties: {a: {}}}"
		aAndB = "{properties: {a: {}, b: {}}}"
		free  = "{x-kubernetes-preserve-unknown-fields: true}"
	)
	for name, c := range map[string]struct {
		before, after, value string
		narrows              bool
		erased               string
	}{
		"a field is added":       {onlyA, aAndB, "{a: 1}", false, ""},
		"an unused field goes":   {aAndB, onlyA, "{a: 1}", true, ""},
		"a used field goes":      {aAndB, onlyA, "{a: 1, b: false}", true, "spec.b"},
		"a default goes":         {"{properties: {a: {}, b: {properties: {c: {default: 3}}}}}", onlyA, "{b: {c: 3}}", true, ""},
		"a changed default goes": {"{properties: {a: {}, b: {default: 3}}}", onlyA, "{b: 4}", true, "spec.b"},
		"in a list":              {"{items: " + aAndB + "}", "{items: " + onlyA + "}", "[{a: 1}, {b: 1}]", true, "spec[1].b"},
		"in a map": {"{additionalProperties: " + aAndB + "}", "{additionalProperties: " + onlyA + "}", "{k: {b: 1}}", true,
			"spec.k.b"},
		"it becomes free":     {aAndB, free, "{b: 1}", false, ""},
		"it stops being free": {free, onlyA, "{a: 1, c: 1}", true, "spec.c"},
	} {
		before := fieldSchema(decoded(t, "properties: {spec: "+c.before+"}").Body)
		after := fieldSchema(decoded(t, "properties: {spec: "+c.after+"}").Body)
		resource := decoded(t, "{kind: Widget, metadata: {name: a}, status: {ready: true}, spec: "+c.value+"}").Body
		if got := narrows(before, after); got != c.narrows {
			t.Errorf("%s: narrows is %t", name, got)
		}
		if got := strings.Join(erasedFromResource(resource, before, after), " "); got != c.erased {
			t.Errorf("%s: %q is erased, want %q", name, got, c.erased)
		}
	}
}

func TestWhichFinalizersStandForData(t *testing.T) {
	for text, want := range map[string]bool{
		"{apiVersion: example.test/v1, metadata: {finalizers: [example.test/bucket]}}":                                 true,
		"{apiVersion: example.test/v1, metadata: {finalizers: [foregroundDeletion]}}":                                  false,
		"{apiVersion: example.test/v1, metadata: {finalizers: [a.test/b], deletionTimestamp: '2026-01-01T00:00:00Z'}}": false,
		"{apiVersion: keda.sh/v1alpha1, metadata: {finalizers: [finalizer.keda.sh]}}":                                  false,
		"{apiVersion: v1, kind: Service, metadata: {finalizers: [service.kubernetes.io/load-balancer-cleanup]}}":       false,
	} {
		if got := hasOperatorFinalizer(decoded(t, text)); got != want {
			t.Errorf("%s: %t", text, got)
		}
	}
}
