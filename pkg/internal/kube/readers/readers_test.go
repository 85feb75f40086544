package readers

import (
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

func parse(t *testing.T, text string) manifest.Object {
	t.Helper()
	objects, err := manifest.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return objects[0]
}

func TestReadAtStart(t *testing.T) {
	const volume = "volumes: [{name: v, secret: {secretName: login}}], "
	for pod, want := range map[string]string{
		"containers: [{envFrom: [{secretRef: {name: login}}]}]":                         "a b",
		"containers: [{envFrom: [{configMapRef: {name: login}}]}]":                      "",
		"containers: [{envFrom: [{secretRef: {name: other}}]}]":                         "",
		"initContainers: [{env: [{valueFrom: {secretKeyRef: {name: login, key: b}}}]}]": "b",
		"containers: [{env: [{valueFrom: {secretKeyRef: {name: login, key: same}}}]}]":  "",
		volume + "containers: [{volumeMounts: [{name: v}]}]":                            "",
		volume + "containers: [{volumeMounts: [{name: v, subPath: a}]}]":                "a",
		volume + "containers: [{volumeMounts: [{name: v, subPathExpr: $(POD)}]}]":       "a b",
		volume + "containers: [{volumeMounts: [{name: other, subPath: a}]}]":            "",
		"volumes: [{name: v, projected: {sources: [{secret: {name: login, items: [{key: b, path: etc/x}]}}]}}], " +
			"containers: [{volumeMounts: [{name: v, subPath: etc}]}]": "b",
	} {
		workload := parse(t, "{kind: Deployment, spec: {template: {spec: {"+pod+"}}}}")
		if got := strings.Join(ReadAtStart(workload, manifest.Key{Kind: "Secret", Name: "login"}, []string{"a", "b"}), " "); got != want {
			t.Errorf("%s: got %q, want %q", pod, got, want)
		}
	}
}

func TestKeysAreComparedAsPodsGetThem(t *testing.T) {
	before := Entries(parse(t, "{kind: Secret, data: {same: eA==, changed: eA==, gone: ''}}").Body)
	after := Entries(parse(t, "{kind: Secret, stringData: {same: x, changed: z, new: x}}").Body)
	if got := strings.Join(Differing(before, after), " "); got != "changed gone new" {
		t.Errorf("got %q", got)
	}
}

func TestIsReloaded(t *testing.T) {
	for annotation, want := range map[string]bool{
		"reloader.stakater.com/auto: 'true'":              true,
		"reloader.stakater.com/auto: 'false'":             false,
		"reloader.stakater.com/search: 'true'":            false,
		"configmap.reloader.stakater.com/auto: 'true'":    false,
		"secret.reloader.stakater.com/reload: 'a, log.*'": true,
		"secret.reloader.stakater.com/reload: log":        false,
	} {
		workload := parse(t, "{kind: Deployment, metadata: {annotations: {"+annotation+"}}}")
		if got := IsReloaded(workload, manifest.Object{Kind: "Secret", Name: "login"}); got != want {
			t.Errorf("%s: got %v", annotation, got)
		}
	}
}
