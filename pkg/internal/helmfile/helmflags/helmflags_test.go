package helmflags

import (
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/helmright/helmright/pkg/internal/spec"
)

func TestTranslate(t *testing.T) {
	dir := t.TempDir()
	flags, err := Translate(Split("--atomic --timeout 10m", "-n",
		"web --wait=false -f a.yaml --labels=a=b --api-versions x/v1,y/v1 --kubeconfig=k"), Origin{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	got := spec.Release{Options: spec.Options{Wait: true}}
	flags.Apply(&got)
	want := spec.Options{
		Atomic: true, Timeout: 10 * time.Minute, RecordLabels: map[string]string{"a": "b"}, APIVersions: []string{"x/v1", "y/v1"},
	}
	if diff := cmp.Diff(want, got.Options); diff != "" || got.Namespace != "web" {
		t.Error(diff, got.Namespace)
	}
	if flags.ValueFiles[0] != filepath.Join(dir, "a.yaml") || flags.Forwards[0].Value != filepath.Join(dir, "k") {
		t.Errorf("paths are not anchored: %v %v", flags.ValueFiles, flags.Forwards)
	}
}

func TestRefusals(t *testing.T) {
	for args, want := range map[string]string{
		"--kube-token=hunter2": "args: --kube-token: it cannot be translated",
		"--repo=hunter2":       "args: the Helm flag --repo cannot be translated",
		"--set a=b hunter2":    "neither a flag nor a flag's value",
		"--timeout":            "--timeout needs a value",
		"--timeout soon":       "not a number of seconds",
		"--wait=maybe":         "neither true nor false",
		"--cascade all":        "use background, foreground or orphan",
		"--dry-run":            "would change the cluster",
		"--dry-run=server":     "would change the cluster",
	} {
		_, err := Translate(Split(args), Origin{Name: "args"})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %s", args, err, want)
		}
	}
}

func TestNoFlagIsSilentlyIgnored(t *testing.T) {
	samples := map[string]string{"cascade": "orphan", "labels": "a=b"}
	for name, rule := range rules {
		for _, diffOnly := range []bool{false, true} {
			words := []string{"--" + name}
			if sample, ok := samples[name]; ok {
				words = append(words, sample)
			} else if rule.takesValue {
				words = append(words, "1")
			}
			flags, err := Translate(words, Origin{ReadOnly: true, Offline: true, DiffOnly: diffOnly})
			if err != nil {
				t.Fatalf("%v: %v", words, err)
			}
			before := spec.Release{Options: spec.Options{ValuesMode: "unset"}}
			after := before
			flags.Apply(&after)
			flags.origin = Origin{}
			flags.edits = nil
			if reflect.DeepEqual(before, after) && reflect.ValueOf(*flags).IsZero() {
				t.Errorf("%v does nothing and says nothing", words)
			}
		}
	}
}
