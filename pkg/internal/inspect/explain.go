package inspect

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/internal/helmfile/textfile"
	"github.com/helmright/helmright/pkg/internal/helmfile/values"
	"github.com/helmright/helmright/pkg/internal/redact"
	"github.com/helmright/helmright/pkg/internal/source/charts"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// Explain prints where each value at or under a path was set, and what it overrode. An empty path means all values.
func (in *Inspector) Explain(ctx context.Context, under string) error {
	under = strings.TrimPrefix(strings.TrimPrefix(under, ".Values"), ".")
	releases, err := in.installed()
	if err != nil {
		return err
	}
	all, err := forEachRelease(ctx, releases, 0, func(release *spec.Release) ([]values.Origin, error) {
		stack, err := in.Files.Stack(ctx, release)
		if err != nil {
			return nil, err
		}
		defaults, err := in.chartDefaults(ctx, release)
		if err != nil {
			in.Log.Warn(fmt.Sprintf("The chart's own values are left out: %v", err), "release", release.String())
		}
		given, _ := stack.Merge() // Explain meets the same error
		in.Masker.AddCredentials(release.Name, given)
		for _, layer := range stack.Layers {
			in.Masker.AddCredentials(release.Name, layer.Table)
		}
		stack.Layers = slices.Insert(stack.Layers, 0, defaults)
		origins, err := stack.Explain()
		return slices.DeleteFunc(origins, func(origin values.Origin) bool { return !concerns(origin.Path, under) }), err
	})
	if err != nil {
		return err
	}
	if under != "" && len(slices.Concat(all...)) == 0 {
		return fmt.Errorf("no selected release has a value at %s; leave the path out to see all, and put a backslash before a dot within a key",
			under)
	}
	var blocks []string
	for i, release := range releases {
		if len(all[i]) > 0 || under == "" {
			blocks = append(blocks, in.formatOrigins(release, all[i]))
		}
	}
	_, err = fmt.Fprint(in.Out, strings.Join(blocks, "\n"))
	return err
}

// concerns reports whether the value at path is, is under, or is a list that holds, the one that was asked for.
func concerns(path, asked string) bool {
	return asked == "" || path == asked || strings.HasPrefix(path, asked+".") || strings.HasPrefix(asked, path+"[")
}

func (in *Inspector) chartDefaults(ctx context.Context, release *spec.Release) (values.Layer, error) {
	chart, err := in.Charts.ForRelease(ctx, release)
	if err != nil {
		return values.Layer{}, err
	}
	at := slices.IndexFunc(chart.Files, func(file charts.File) bool { return file.Name == "values.yaml" })
	if at < 0 {
		return values.Layer{}, nil
	}
	text, err := textfile.ReadStream(in.showSource(release.Chart.Name)+"/values.yaml", bytes.NewReader(chart.Files[at].Data))
	if err != nil {
		return values.Layer{}, err
	}
	documents, err := values.Parse(text)
	if len(documents) == 0 {
		return values.Layer{}, err
	}
	table, err := documents[0].HelmTable()
	return values.Layer{Table: table, Node: documents[0]}, err
}

func (in *Inspector) formatOrigins(release *spec.Release, origins []values.Origin) string {
	lines := []string{fmt.Sprintf("# %s (%s)", release.ID, release.Source)}
	for _, origin := range origins {
		final := origin.Settings[0]
		lines = append(lines, origin.Path+": "+in.showSetting(release, origin.Path, final), "    set at "+final.Source.String())
		if from, _ := in.Files.StateValueAt(release, final.Source); from != nil { // without one place, the template's line is the best answer
			lines = append(lines, fmt.Sprintf("    from the state value %s, set at %s", from.Path, from.Source))
		}
		for _, earlier := range origin.Settings[1:] {
			lines = append(lines, fmt.Sprintf("    overrides %s from %s", in.showSetting(release, origin.Path, earlier), earlier.Source))
		}
	}
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(printable(in.Masker.MaskName(line)) + "\n")
	}
	return text.String()
}

// showSetting masks a secret whole, since the masker lets through those that are too short to search for.
func (in *Inspector) showSetting(release *spec.Release, path string, setting values.Setting) string {
	if (setting.Secret || redact.IsCredential(path, setting.Value)) && !in.Masker.Revealed() {
		return "(secret)"
	}
	in.Masker.AddCredentials(release.Name, setting.Value)
	masker := in.Masker.For(release.Name)
	masked := values.MapLeaves(map[string]any{"": setting.Value}, func(leaf any) any {
		if text := fmt.Sprint(leaf); masker.Mask(text) != text {
			return masker.Mask(text)
		}
		return leaf
	})
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(masked[""]) != nil {
		return fmt.Sprint(masked[""])
	}
	return strings.TrimSpace(text.String())
}
