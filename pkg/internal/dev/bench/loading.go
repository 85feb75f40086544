package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/Masterminds/sprig/v3"
)

// The shape of a large public project.
const (
	nestedReleases = 68
	nestedFiles    = 16
	passwords      = 60
	passwordUsers  = 13
	settingGroups  = 200
)

const parentFile = `environments:
  default:
    values: [settings.yaml, passwords.yaml.gotmpl]
---
helmfiles:
{{- range until %d }}
  - path: apps/{{ . }}/helmfile.yaml.gotmpl
    values:
      - {{ toYaml $.Values | nindent 8 }}
{{- end }}
`

const settingGroup = `group%d:
  enabled: true
  image: {registry: registry.example.com, repository: apps/app-%[1]d, tag: 1.%[1]d.0}
  resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 1Gi}}
`

const nestedRelease = `  - name: app-%[1]d
    namespace: apps
    chart: ../../app
    installed: {{ .Values.group%[1]d.enabled }}
    labels: {proof: "p{{ .Values.passwords.site%[2]d | sha256sum | trunc 8 }}"}
`

// loading compares `list` on a project of nested files that are each handed all the parent's values, derived passwords included.
func (b *bench) loading(ctx context.Context) error {
	derive := sprig.TxtFuncMap()["derivePassword"].(func(uint32, string, string, string, string) string)
	proof := fmt.Sprintf("p%.4x", sha256.Sum256([]byte(derive(1, "long", "master", "user0", "site0"))))
	return b.compare(fmt.Sprintf("list %d releases in %d files", nestedReleases, nestedFiles), 8, func(_ int, t tool) (sample, error) {
		p := b.emptyProject(t)
		if err := p.write(nestedProject()); err != nil {
			return sample{}, err
		}
		s, err := p.measure(ctx, "list", "--output", "json")
		if err != nil {
			return s, err
		}
		var listed []struct{ Name string }
		if err := json.Unmarshal([]byte(s.stdout), &listed); err != nil {
			return s, fmt.Errorf("reading the list of %s: %w", t.name, err)
		}
		if len(listed) != nestedReleases || !strings.Contains(s.stdout, proof) {
			return s, fmt.Errorf("%s lists %d releases; there should be %d, one with the label %s", t.name, len(listed), nestedReleases, proof)
		}
		return s, nil
	})
}

func nestedProject() map[string]string {
	files := map[string]string{
		"helmfile.yaml.gotmpl":  fmt.Sprintf(parentFile, nestedFiles),
		"app/Chart.yaml":        "{apiVersion: v2, name: app, version: 1.0.0}\n",
		"passwords.yaml.gotmpl": "passwords:\n",
	}
	for i := range settingGroups {
		files["settings.yaml"] += fmt.Sprintf(settingGroup, i)
	}
	for i := range passwords {
		files["passwords.yaml.gotmpl"] += fmt.Sprintf(`  site%d: {{ derivePassword 1 "long" "master" "user%d" "site%[1]d" | quote }}`+"\n", i,
			i%passwordUsers)
	}
	for i := range nestedReleases {
		path := fmt.Sprintf("apps/%d/helmfile.yaml.gotmpl", i%nestedFiles)
		if i < nestedFiles {
			files[path] = "releases:\n"
		}
		files[path] += fmt.Sprintf(nestedRelease, i, i%passwords)
	}
	return files
}
