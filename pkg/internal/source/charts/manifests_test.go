package charts

import (
	"bytes"
	"context"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/testrepo"
	"github.com/helmright/helmright/pkg/internal/spec"
)

const object = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n"

// loggedRun is a run and the warnings that it gives.
func loggedRun() (*Resolver, *bytes.Buffer) {
	run := newRun("")
	warnings := &bytes.Buffer{}
	run.Log = slog.New(slog.NewTextHandler(warnings, &slog.HandlerOptions{Level: slog.LevelWarn}))
	return run, warnings
}

func TestNoObjectOfAFolderIsLeftOutInSilence(t *testing.T) {
	files := testrepo.Files{"a.yaml": object, "_sub/b.yml": object, "README.md": object, "notes.txt": "kind: regards", ".git/c.yaml": object}
	lost := []string{"_d.yaml", ".e.yaml", ".old/f.yaml", "g.YAML", "h.gotmpl", "i.tpl"}
	for _, name := range lost {
		files[name] = object
	}
	ref := inFolder(t, files.With("j.json", `{"apiVersion":"v1","kind":"Pod"}`).With("Kustomization", "resources: [a.yaml]"))
	lost = append(lost, "j.json", "Kustomization")
	if os.Symlink("_sub", filepath.Join(ref.Path, "link")) == nil {
		lost = append(lost, "link")
	}
	run, warnings := loggedRun()
	equal(t, "manifests", slices.Sorted(maps.Keys(render(t, resolve(t, run, ref), nil))),
		[]string{"app/templates/_sub/b.yml", "app/templates/a.yaml"})
	equal(t, "warnings", strings.Count(warnings.String(), "\n"), len(lost))
	for _, name := range lost {
		equal(t, "a warning of "+name, strings.Contains(warnings.String(), filepath.Base(name)+" is left out"), true)
	}
}

func TestTemplateAmongManifestsIsRenderedForEachRelease(t *testing.T) {
	ref := inFolder(t, testrepo.Files{"a.yaml.gotmpl": "metadata:\n  name: NAME\n", "a.yaml": object, "values.yaml": "a: '{{ 1 }}'\n"})
	run, warnings := loggedRun()
	for _, name := range []string{"one", "two"} {
		release := &spec.Release{ID: spec.ID{Namespace: "ns", Name: name}, Chart: ref}
		release.Chart.RenderFile = func(_ context.Context, path string) (string, error) {
			text, err := os.ReadFile(path)
			return strings.ReplaceAll(string(text), "NAME", name), err
		}
		c, err := run.ForRelease(t.Context(), release)
		must(t, err)
		equal(t, name, render(t, c, nil), map[string]string{
			"app/templates/a.yaml": "metadata:\n  name: " + name + "\n  namespace: ns\n\n", "app/templates/values.yaml": "a: '{{ 1 }}'\n\n",
		})
	}
	equal(t, "a warning", strings.Contains(warnings.String(), "a.yaml is left out: a.yaml.gotmpl takes its place"), true)
	wantFailure(t, newRun(""), ref, "a.yaml.gotmpl is a template")
}

func TestWhatMakesAFolderAKustomization(t *testing.T) {
	const flux = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: k}\n"
	built := []string{"app/templates/kustomized.yaml"}
	for _, c := range []struct {
		file, text string
		want       []string
		warns      bool
	}{
		{"kustomization.yaml", "resources: [a.yaml]", built, false},
		{"kustomization.yml", "resources: [a.yaml]", built, true},
		{"kustomization.yml", flux, []string{"app/templates/a.yaml", "app/templates/kustomization.yml"}, false},
	} {
		run, warnings := loggedRun()
		output := render(t, resolve(t, run, inFolder(t, testrepo.Files{"a.yaml": object, c.file: c.text})), nil)
		equal(t, c.file, slices.Sorted(maps.Keys(output)), c.want)
		equal(t, c.file+" warns", warnings.Len() > 0, c.warns)
	}
}
