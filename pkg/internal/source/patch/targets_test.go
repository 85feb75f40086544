package patch

import (
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/spec"
)

func TestJSONPatchMustFindTheObjectThatItNames(t *testing.T) {
	chart := []File{{Name: "a.yaml", Text: "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\n"}}
	const add, rename = "{op: add, path: /data, value: {a: b}}", "{op: replace, path: /metadata/name, value: new}"
	for _, c := range []struct{ target, operation, want string }{
		{"{kind: ConfigMap, name: web-config}", add, "f.yaml:3: jsonPatches: no object of the chart fits the target ConfigMap web-config"},
		{"{kind: Secret, name: web}", add, "Secret web"},
		{"{kind: ConfigMap, name: web}", add, ""},
		{"{kind: ConfigMap, name: web}", rename, ""},
		{"{kind: Ingress}", add, ""},
		{"{name: '.*-worker'}", add, ""},
	} {
		patch := spec.Document{Source: spec.Position{File: "f.yaml", Line: 3}, YAML: "target: " + c.target + "\npatch: [" + c.operation + "]\n"}
		_, err := Apply(chart, spec.Patches{JSON: []spec.Document{patch}})
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s with %s: got %v, want %q", c.target, c.operation, err, c.want)
		}
	}
}
