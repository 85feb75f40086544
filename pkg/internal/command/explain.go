package command

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/helmfile/textfile"
	"github.com/helmright/helmright/pkg/internal/helmfile/values"
	"github.com/helmright/helmright/pkg/internal/source/charts"
	"github.com/helmright/helmright/pkg/internal/spec"
)

func (a *app) explainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain [VALUE.PATH]",
		Short: "Show where each value of a release was set, and what it overrode",
		Example: `  # Every value of one release
  helmright -e production -l name=api explain

  # Only what is under image
  helmright -e production -l name=api explain image`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			under := strings.TrimPrefix(strings.TrimPrefix(strings.Join(args, ""), ".Values"), ".")
			return a.loadAndPrepare(cmd, func(releases []*spec.Release) error { return a.explain(cmd.Context(), releases, under) })
		},
	}
	a.addShowSecrets(cmd)
	return cmd
}

func (a *app) explain(ctx context.Context, releases []*spec.Release, under string) error {
	all, err := forEachRelease(ctx, releases, 0, func(release *spec.Release) ([]values.Story, error) {
		stack, err := a.loaded.Stack(ctx, release)
		if err != nil {
			return nil, err
		}
		defaults, err := a.chartDefaults(ctx, release)
		if err != nil {
			a.log.Warn(fmt.Sprintf("The chart's own values are left out: %v", err), "release", release.String())
		}
		stack.Layers = slices.Insert(stack.Layers, 0, defaults)
		stories, err := stack.Explain()
		return slices.DeleteFunc(stories, func(story values.Story) bool { return !concerns(story.Path, under) }), err
	})
	if err != nil {
		return err
	}
	if under != "" && len(slices.Concat(all...)) == 0 {
		return fmt.Errorf("no selected release has a value at %s; leave the path out to see all, and put a backslash before a dot within a key", under)
	}
	var blocks []string
	for i, release := range releases {
		if len(all[i]) > 0 || under == "" {
			blocks = append(blocks, a.tell(release, all[i]))
		}
	}
	_, err = fmt.Fprint(a.Out, strings.Join(blocks, "\n"))
	return err
}

// concerns tells whether the value at path is, is under, or is a list that holds, the one that was asked for.
func concerns(path, asked string) bool {
	return asked == "" || path == asked || strings.HasPrefix(path, asked+".") || strings.HasPrefix(asked, path+"[")
}

func (a *app) chartDefaults(ctx context.Context, release *spec.Release) (values.Layer, error) {
	chart, err := a.charts().ForRelease(ctx, release)
	if err != nil {
		return values.Layer{}, err
	}
	at := slices.IndexFunc(chart.Files, func(file charts.File) bool { return file.Name == "values.yaml" })
	if at < 0 {
		return values.Layer{}, nil
	}
	text, err := textfile.ReadStream(a.showSource(release.Chart.Name)+"/values.yaml", bytes.NewReader(chart.Files[at].Data))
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

func (a *app) tell(release *spec.Release, stories []values.Story) string {
	lines := []string{fmt.Sprintf("# %s (%s)", release.ID, release.Source)}
	for _, story := range stories {
		final := story.Settings[0]
		lines = append(lines, story.Path+": "+a.showSetting(final), "    set at "+final.Source.String())
		for _, earlier := range story.Settings[1:] {
			lines = append(lines, fmt.Sprintf("    overrides %s from %s", a.showSetting(earlier), earlier.Source))
		}
	}
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(printable(a.masker.MaskName(line)) + "\n")
	}
	return text.String()
}

// showSetting masks a secret whole, since the masker lets through those that are too short to search for.
func (a *app) showSetting(setting values.Setting) string {
	if setting.Secret && !a.masker.Revealed() {
		return "(secret)"
	}
	masked := values.MapLeaves(map[string]any{"": setting.Value}, func(leaf any) any {
		if text := fmt.Sprint(leaf); a.masker.Mask(text) != text {
			return a.masker.Mask(text)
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
