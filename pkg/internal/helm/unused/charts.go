package unused

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"
	"path"
	"regexp"
	"slices"
	"strings"
	"text/template/parse"

	"helm.sh/helm/v3/pkg/chart"
)

// readsOf returns the place of a chart's .Values, with all that the chart and its subcharts may read.
func readsOf(c *chart.Chart, values map[string]any) (*place, error) {
	a := &analysis{
		defined: map[string][]*parse.Tree{}, parsedTexts: map[string]*parse.Tree{}, tplContexts: map[*place]bool{}, visited: map[call]bool{},
	}
	a.collectTexts(values)
	top := &place{}
	if err := a.addChart(c, top); err != nil {
		return nil, err
	}
	for _, entry := range a.entries {
		a.run(entry.tree, value{entry.context})
	}
	// Following the texts may find more of them, and more contexts.
	for known := -1; known != len(a.texts)+len(a.tplContexts); {
		known = len(a.texts) + len(a.tplContexts)
		for context := range a.tplContexts {
			a.runTexts(context)
		}
	}
	for _, entry := range a.entries {
		// A parent that looks into .Subcharts may read any value of theirs.
		if entry.context.fields["Subcharts"] != nil {
			for _, name := range entry.subcharts {
				entry.context.at([]string{"Values", name}).markAllRead()
			}
		}
	}
	if a.steps > maxSteps {
		top.markAllRead()
	}
	return top, nil
}

// entry is a template that Helm runs, with its dot.
type entry struct {
	tree      *parse.Tree
	context   *place
	subcharts []string
}

// addChart adds a chart whose .Values are at the place. Subcharts count even if they are switched off.
func (a *analysis) addChart(c *chart.Chart, values *place) error {
	context := &place{isContext: true, fields: map[string]*place{"Values": values}}
	values.field("global").markAllRead()
	a.collectTexts(c.Values)
	for _, file := range c.Files {
		if !strings.HasPrefix(file.Name, "crds/") && path.Ext(file.Name) != ".md" && bytes.Contains(file.Data, []byte("{{")) {
			a.texts = append(a.texts, string(file.Data))
		}
	}
	markDependencyValues(c, values)
	var names []string
	for name, sub := range subcharts(c) {
		names = append(names, name)
		if err := a.addChart(sub, values.field(name)); err != nil {
			return err
		}
	}
	for _, file := range c.Templates {
		name := path.Join(c.ChartFullPath(), file.Name)
		tree, err := a.parse(name, string(file.Data))
		if err != nil {
			return fmt.Errorf("the chart's templates cannot be parsed: %w", err)
		}
		if !strings.HasPrefix(path.Base(name), "_") {
			a.entries = append(a.entries, entry{tree, context, names})
		}
	}
	return nil
}

// parse adds the templates that a text defines to those that can be included.
func (a *analysis) parse(name, text string) (*parse.Tree, error) {
	tree := parse.New(name)
	trees := map[string]*parse.Tree{}
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(text, "", "", trees); err != nil {
		return nil, err
	}
	for defined, body := range trees {
		a.defined[defined] = append(a.defined[defined], body)
	}
	return tree, nil
}

// subcharts yields each subchart under every name that its values may have.
func subcharts(c *chart.Chart) iter.Seq2[string, *chart.Chart] {
	return func(yield func(string, *chart.Chart) bool) {
		for _, sub := range c.Dependencies() {
			var names []string
			for _, dependency := range c.Metadata.Dependencies {
				if dependency.Name == sub.Name() {
					names = append(names, cmp.Or(dependency.Alias, dependency.Name))
				}
			}
			if len(names) == 0 {
				names = []string{sub.Name()}
			}
			if slices.ContainsFunc(names, func(name string) bool { return !yield(name, sub) }) {
				return
			}
		}
	}
}

// markDependencyValues marks the conditions and tags of Chart.yaml.
// Helm imports from a subchart's defaults alone, not from a release's values.
func markDependencyValues(c *chart.Chart, values *place) {
	for _, dependency := range c.Metadata.Dependencies {
		for condition := range strings.SplitSeq(dependency.Condition, ",") {
			condition = strings.TrimSpace(condition)
			if condition != "" {
				values.at(strings.Split(condition, ".")).markAllRead()
			}
		}
	}
	if hasTags(c) {
		values.field("tags").markAllRead()
	}
}

func hasTags(c *chart.Chart) bool {
	return slices.ContainsFunc(c.Dependencies(), hasTags) ||
		slices.ContainsFunc(c.Metadata.Dependencies, func(d *chart.Dependency) bool { return len(d.Tags) > 0 })
}

// collectTexts gathers the keys and strings that `tpl` may be given.
func (a *analysis) collectTexts(v any) {
	switch v := v.(type) {
	case string:
		if strings.Contains(v, "{{") {
			a.texts = append(a.texts, v)
		}
	case []any:
		for _, item := range v {
			a.collectTexts(item)
		}
	case map[string]any:
		for key, item := range v {
			a.collectTexts(key)
			a.collectTexts(item)
		}
	}
}

// runTexts follows every text that `tpl` might render with this context.
func (a *analysis) runTexts(context *place) {
	for _, text := range slices.Clone(a.texts) {
		// The text may be only a piece of a template.
		context.field("Values").markMentioned(text)
		tree, seen := a.parsedTexts[text]
		if !seen {
			tree, _ = a.parse("tpl", text)
			a.parsedTexts[text] = tree
		}
		if tree != nil {
			a.run(tree, value{context})
		}
	}
}

var valuesMention = regexp.MustCompile(`\.Values\b((?:\.\w+)*)`)

// markMentioned marks each path that follows .Values in a text.
func (p *place) markMentioned(text string) {
	for _, match := range valuesMention.FindAllStringSubmatch(text, -1) {
		p.at(strings.Split(match[1], ".")[1:]).markAllRead()
	}
}
