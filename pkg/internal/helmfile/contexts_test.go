package helmfile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestWrittenContextIsNotLost(t *testing.T) {
	const (
		release     = "releases: [{name: a, chart: ./a}]\n"
		environment = "environments: {default: {kubeContext: live}}\n---\n"
		defaults    = "helmDefaults: {kubeContext: live}\n"
	)
	for _, c := range []struct{ file, flag, want string }{
		{file: environment + "environments: {default: {values: [{a: 1}]}}\n---\n" + release, want: "a later part"},
		{file: environment + "helmfiles: [{path: plain.yaml, inherits: [environments]}]", want: "a sub-helmfile"},
		{file: defaults + "helmfiles: [plain.yaml]", want: "a sub-helmfile"},
		{file: defaults + "helmfiles: [middle.yaml]", want: "a sub-helmfile"},
		{file: "helmDefaults: {args: [--kube-context=live]}\nhelmfiles: [plain.yaml]", want: "a sub-helmfile"},
		{file: defaults + "helmfiles: [plain.yaml]", flag: "other"},
		{file: defaults + "helmfiles: [own.yaml]"},
		{file: defaults + "helmfiles: [{path: plain.yaml, inherits: [helmDefaults]}]"},
		{file: defaults + "helmfiles: [{path: plain.yaml, selectors: [name=b]}]"},
		{file: "helmfiles: [plain.yaml]"},
		{file: environment + release},
	} {
		result := newProject(t, files{
			"helmfile.yaml": c.file, "plain.yaml": release, "middle.yaml": "helmfiles: [plain.yaml]",
			"own.yaml": "releases: [{name: a, chart: ./a, kubeContext: own}]",
		}).load(t, Request{Mode: applyMode, KubeContext: c.flag})
		err := result.CheckContexts(func() string { return "sandbox" })
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), "not to live: "+c.want) {
			t.Errorf("%s: got %v, want %q", c.file, err, c.want)
		}
		if err := result.CheckContexts(func() string { return "live" }); err != nil {
			t.Errorf("%s: the lost context is the current one, and yet: %v", c.file, err)
		}
	}
}

func TestExecGetsTheContextOfItsFileOrRelease(t *testing.T) {
	const chosen = `{{ exec "printenv" (list "CHOSEN") | trim }}`
	p := newProject(t, files{
		"helmfile.yaml.gotmpl": "environments: {default: {kubeContext: live, values: [state.gotmpl]}}\n---\n" +
			"releases: [{name: a, chart: ./a, kubeContext: own, values: [own.gotmpl, {part: " + chosen + ", state: {{ .Values.state }} }]}]",
		"state.gotmpl": "state: " + chosen, "own.gotmpl": "release: " + chosen,
	})
	result := p.load(t, Request{Path: "helmfile.yaml.gotmpl"})
	want := map[string]any{"state": "live", "part": "live", "release": "own"}
	if difference := cmp.Diff(want, inputsOf(t, result.Selected[0]).Values); difference != "" {
		t.Error(difference)
	}
}

func TestExecGetsAContextFromItsOwnPartAndRunsOnce(t *testing.T) {
	const (
		before = `{{ $seen := exec "sh" (list "-c" "echo $CHOSEN >> seen") }}` + "\n"
		after  = "\nreleases: [{name: a, chart: ./a}]"
	)
	for _, keys := range []string{`helmDefaults: {kubeContext: {{ lower "LIVE" }} }`, "kubeContext: live", "bases: [base.yaml]"} {
		p := newProject(t, files{"helmfile.yaml.gotmpl": before + keys + after, "base.yaml": "helmDefaults: {kubeContext: live}"})
		p.load(t, Request{Path: "helmfile.yaml.gotmpl"})
		if seen, err := os.ReadFile(filepath.Join(p.dir, "seen")); string(seen) != "live\n" {
			t.Errorf("%s: the program saw %q (%v)", keys, seen, err)
		}
	}
}
