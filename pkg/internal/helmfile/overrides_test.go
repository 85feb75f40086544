package helmfile

import (
	"fmt"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/helmright/helmright/pkg/internal/spec"
)

func optionsWith(t *testing.T, defaults, release string, given Overrides) spec.Options {
	t.Helper()
	text := fmt.Sprintf("helmDefaults: {%s}\nreleases: [{name: a, chart: ./a, %s}]", defaults, release)
	return newProject(t, files{"helmfile.yaml": text}).load(t, Request{Mode: applyMode, Overrides: given}).Selected[0].Options
}

func TestFlagsAgainstRawArgs(t *testing.T) {
	for _, c := range []struct {
		defaults string
		given    Overrides
		want     time.Duration
	}{
		{"syncArgs: [--timeout=2]", Overrides{}, 2 * time.Second},
		{"syncArgs: [--timeout=2]", Overrides{Timeout: time.Minute}, time.Minute},
		{"", Overrides{Timeout: time.Minute, Args: "--timeout=3"}, 3 * time.Second},
		{"args: [--timeout=4]", Overrides{Timeout: time.Minute, Args: "--timeout=3"}, 4 * time.Second},
		{"args: [--timeout=4]", Overrides{Timeout: time.Minute, AboveArgs: true}, time.Minute},
		{"args: [--timeout=4]", Overrides{AboveArgs: true}, 4 * time.Second},
	} {
		if got := optionsWith(t, c.defaults, "timeout: 1", c.given).Timeout; got != c.want {
			t.Errorf("%s with %+v gives %s, want %s", c.defaults, c.given, got, c.want)
		}
	}
	if !optionsWith(t, "args: [--three-way-merge=false]", "detectDrift: false", Overrides{Drift: true}).DetectDrift {
		t.Error("--drift lost to the file")
	}
}

func TestAllowDataLossLiftsTheKeyAndTheFlag(t *testing.T) {
	for _, c := range []struct {
		keys             string
		flags            Overrides
		protects, allows bool
	}{
		{},
		{keys: "protectData: true", protects: true},
		{keys: "protectData: false", allows: true},
		{keys: "protectData: false", flags: Overrides{ProtectData: true}, protects: true},
		{keys: "protectData: true", flags: Overrides{ProtectData: true, AllowDataLoss: true}, protects: true, allows: true},
	} {
		if got := optionsWith(t, "", c.keys, c.flags); got.ProtectData != c.protects || got.AllowDataLoss != c.allows {
			t.Errorf("%q with %+v: ProtectData is %t, and AllowDataLoss is %t", c.keys, c.flags, got.ProtectData, got.AllowDataLoss)
		}
	}
}

// Each field must change the options, and in the same way for a release from no file as for one without keys.
func TestEveryOverrideReachesAReleaseFromNoFile(t *testing.T) {
	notApplied := []string{
		"PostRenderer", "PostRendererArgs", "ServerSide", "Tracking", "SyncReleaseLabels", "SkipDeps", "SkipRefresh", "PlainHTTP",
		"ValueFiles", "Sets", "Args", "DiffArgs", "SyncArgs", "TemplateArgs", "Model", "ThreeWayMerge",
	}
	onlyUndoOthers := []string{"ResetValues", "AboveArgs"}
	samples := map[reflect.Kind]any{
		reflect.Bool: true, reflect.Int: 7, reflect.Int64: time.Minute, reflect.String: "orphan", reflect.Slice: []string{"a"},
	}
	plain := optionsWith(t, "", "", Overrides{})
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Overrides]()) {
		if slices.Contains(notApplied, field.Name) {
			continue
		}
		var given Overrides
		reflect.ValueOf(&given).Elem().FieldByIndex(field.Index).Set(reflect.ValueOf(samples[field.Type.Kind()]))
		applied := plain
		given.Apply(&applied)
		if difference := cmp.Diff(optionsWith(t, "", "", given), applied); difference != "" {
			t.Errorf("%s: %s", field.Name, difference)
		}
		if cmp.Equal(plain, applied) && !slices.Contains(onlyUndoOthers, field.Name) {
			t.Errorf("%s changes nothing", field.Name)
		}
	}
}
