package helmfile

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/helmright/helmright/pkg/internal/helmfile/textfile"
	"github.com/helmright/helmright/pkg/internal/spec"
)

func TestReleaseBeatsFlagBeatsDefaults(t *testing.T) {
	p := newProject(t, files{"helmfile.yaml": `
helmDefaults: {serverSide: true, trackMode: helm-legacy, waitFor: [{kind: A, for: create}], namespaceMetadata: {labels: {a: "1", b: "1"}}}
releases:
  - {name: plain, chart: ./a}
  - {name: own, chart: ./a, serverSide: auto, trackMode: helm, failAfter: 9, waitFor: [{kind: B, for: create}],
     namespaceMetadata: {labels: {b: "2"}}}
`})
	got := p.load(t, Request{Mode: applyMode, Helm4: true,
		Overrides: Overrides{ServerSide: "false", Tracking: Tracking{Mode: "kubedog"}}}).Selected
	if o := got[0].Options; !o.Helm4 || o.ServerSide != spec.ServerSideOff || o.Health.TrackMode != spec.TrackKubedog {
		t.Errorf("the flags give %+v", o)
	}
	own := got[1].Options
	file := got[1].Source.File
	want := spec.Health{FailAfter: 9 * time.Second, WaitFor: []spec.WaitRule{
		{Kind: "A", For: "create", Source: spec.Position{File: file, Line: 2}, Optional: true},
		{Kind: "B", For: "create", Source: spec.Position{File: file, Line: 5}},
	}}
	if diff := cmp.Diff(want, own.Health); diff != "" || own.ServerSide != spec.ServerSideAuto ||
		fmt.Sprint(own.NamespaceMetadata.Labels) != "map[a:1 b:2]" {
		t.Errorf("the release's keys give %+v\n%s", own, diff)
	}
}

func TestRawWaitFlagPicksTheRules(t *testing.T) {
	p := newProject(t, files{"helmfile.yaml": "releases: [{name: a, chart: ./a}]"})
	for args, want := range map[string]string{
		"--wait=legacy --server-side false": "true helm-legacy false", "--wait=watcher --server-side": "true  true",
		"--wait --wait=hookOnly": "false  ",
	} {
		o := p.load(t, Request{Mode: applyMode, Overrides: Overrides{Args: args}}).Selected[0].Options
		if got := fmt.Sprintf("%v %s %s", o.Wait, o.Health.TrackMode, o.ServerSide); got != want {
			t.Errorf("%s gives %q, want %q", args, got, want)
		}
	}
}

func TestBadSettingsAreLocated(t *testing.T) {
	for _, keys := range []string{
		"waitFor: [{kind: A, for: soon}]", `namespaceMetadata: {labels: {a: "b c"}}`, "serverSide: maybe", `ignoreChanges: [{kind: "["}]`,
	} {
		_, err := newProject(t, files{"helmfile.yaml": "releases: [{name: a, chart: ./a, " + keys + "}]"}).try(t, Request{Mode: applyMode})
		if key, _, _ := strings.Cut(keys, ":"); err == nil || !strings.Contains(err.Error(), "helmfile.yaml:1") ||
			!strings.Contains(err.Error(), key) {
			t.Errorf("%s: %v", keys, err)
		}
	}
}

func TestEncryptedHCLJoinsThePlainFiles(t *testing.T) {
	p := newProject(t, files{
		"helmfile.yaml": "environments: {default: {values: [plain.hcl], secrets: [secret.hcl]}}",
		"plain.hcl":     "values {\n user = \"me\"\n url = \"//${hv.login}\"\n}",
		"secret.hcl":    `values { login = "${hv.user}:pw" }`,
	})
	if got := p.load(t, Request{}).Environments()[0].Values; got["url"] != "//me:pw" {
		t.Errorf("got %v", got)
	}
}

func TestAPipeServesEveryReader(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("there is no /dev/fd")
	}
	out, in, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer out.Close()
	fmt.Fprint(in, "a: piped")
	in.Close()
	pipe := fmt.Sprintf("/dev/fd/%d", out.Fd())
	p := newProject(t, files{
		"helmfile.yaml": "releases: [&r {name: a, chart: ./a, values: [read.gotmpl], set: [{name: c, file: " + pipe + "}]}, {<<: *r, name: b}]",
		"read.gotmpl":   `b: {{ readFile "` + pipe + `" | quote }}`,
	})
	loader := p.loader()
	loader.Files = &textfile.Reader{}
	result, err := loader.Load(t.Context(),
		Request{Path: filepath.Join(p.dir, "helmfile.yaml"), Overrides: Overrides{ValueFiles: []string{pipe}}})
	if err != nil {
		t.Fatal(err)
	}
	for _, release := range append(result.Selected, result.Selected...) {
		if got := fmt.Sprint(inputsOf(t, release).Values); got != "map[a:piped b:a: piped c:a: piped]" {
			t.Errorf("%s gets %s", release.Name, got)
		}
	}
}

func TestHooksSeeHelmfilesCommand(t *testing.T) {
	destroyMode := Mode{PrepareCommand: "destroy", DeployCommand: "destroy", StepCommand: "delete", Uninstalls: true}
	for _, c := range []struct {
		mode  Mode
		event spec.Event
		want  string
	}{
		{applyMode, spec.Prepare, "apply"}, {applyMode, spec.PreApply, "apply"}, {applyMode, spec.PreSync, "sync"},
		{applyMode, spec.PostUninstall, "sync"},
		{destroyMode, spec.Prepare, "destroy"}, {destroyMode, spec.PreUninstall, "delete"}, {Mode{PrepareCommand: "pull"}, spec.Cleanup, "pull"},
	} {
		if got := c.mode.hookCommand(c.event); got != c.want {
			t.Errorf("%s in %s sees %q, want %q", c.event, c.mode.PrepareCommand, got, c.want)
		}
	}
}

func TestASignedAddressIsNotPrinted(t *testing.T) {
	p := newProject(t, files{"remote/broken.yaml": "a: ["})
	for _, name := range []string{"absent.yaml", "broken.yaml"} {
		for _, key := range []string{"values", "bases", "helmfiles"} {
			p.write(t, files{"helmfile.yaml": key + `: ["git::https://example.test/x.git@` + name + `?sig=s1gnature"]`})
			if _, err := p.try(t, Request{}); err == nil || strings.Contains(err.Error(), "s1gnature") || !strings.Contains(err.Error(), name) {
				t.Errorf("%s in %s: %v", name, key, err)
			}
		}
	}
}
