package unused

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/helmright/helmright/pkg/internal/source/charts"
)

// NearMiss is a key that a chart never mentions, beside a similar one that it does.
type NearMiss struct{ Given, Meant Path }

func (m NearMiss) String() string {
	return fmt.Sprintf("the chart does not read the value %s; did you mean %s?", m.Given, m.Meant)
}

// NearMisses finds the keys that look misspelt. It parses the chart's templates only once it has a suspect,
// so for nearly every release it costs one walk over the values.
func NearMisses(source *charts.Chart, values map[string]any) []NearMiss {
	parsed, err := source.Parsed()
	if err != nil {
		return nil // the render says why
	}
	suspects := search{parsed}.inChart(parsed, nil, values, nil)
	if len(suspects) == 0 {
		return nil
	}
	unread, _ := Find(source, values) // as above
	return slices.DeleteFunc(suspects, func(m NearMiss) bool {
		return !slices.ContainsFunc(unread, func(path Path) bool { return slices.Equal(path, m.Given) })
	})
}

type search struct{ root *chart.Chart }

// inChart looks at the values of a chart or subchart. fromParents holds the defaults that its parents give it.
func (s search) inChart(c *chart.Chart, prefix Path, values map[string]any, fromParents []map[string]any) []NearMiss {
	defaults := append(slices.Clip(fromParents), c.Values)
	own := maps.Clone(values)
	names := map[string]any{}
	var misses []NearMiss
	for name, sub := range subcharts(c) {
		if table, ok := values[name].(map[string]any); ok {
			misses = append(misses, s.inChart(sub, prefix.with(name), table, below(defaults, name))...)
		}
		names[name] = nil
		delete(own, name)
	}
	delete(own, "global")
	return append(s.inTable(c, prefix, "Values", own, append(defaults, names)), misses...)
}

// below returns the maps under a key that have something in them. An empty default marks a free-form map.
func below(defaults []map[string]any, key string) (tables []map[string]any) {
	for _, table := range defaults {
		if inner, _ := table[key].(map[string]any); len(inner) > 0 {
			tables = append(tables, inner)
		}
	}
	return tables
}

// inTable looks at one map, which templates know as .parent.
func (s search) inTable(c *chart.Chart, prefix Path, parent string, values map[string]any, defaults []map[string]any) []NearMiss {
	var misses []NearMiss
	var siblings []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if slices.ContainsFunc(defaults, func(table map[string]any) bool { _, ok := table[key]; return ok }) {
			table, _ := values[key].(map[string]any)
			if inner := below(defaults, key); len(table) > 0 && len(inner) > 0 {
				misses = append(misses, s.inTable(c, prefix.with(key), key, table, inner)...)
			}
			continue
		}
		if siblings == nil {
			siblings = siblingsOf(c, parent, defaults)
		}
		at := slices.IndexFunc(siblings, func(sibling string) bool { return similar(key, sibling) })
		if at >= 0 && !mentions(s.root, regexp.MustCompile(`\b`+regexp.QuoteMeta(strings.ToValidUTF8(key, ""))+`\b`), key) {
			misses = append(misses, NearMiss{prefix.with(key), prefix.with(siblings[at])})
		}
	}
	return misses
}

// siblingsOf lists the keys of a map that the defaults have, and then those that follow .parent. in a template.
func siblingsOf(c *chart.Chart, parent string, defaults []map[string]any) []string {
	siblings := []string{}
	for _, table := range defaults {
		siblings = append(siblings, slices.Sorted(maps.Keys(table))...)
	}
	lead := []byte("." + parent + ".")
	for _, file := range c.Templates {
		for _, rest, found := bytes.Cut(file.Data, lead); found; _, rest, found = bytes.Cut(rest, lead) {
			if end := bytes.IndexFunc(rest, isNoPartOfName); end > 0 {
				siblings = append(siblings, string(rest[:end]))
			}
		}
	}
	return siblings
}

func isNoPartOfName(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// mentions reports whether a key stands anywhere in the defaults, their comments, the schemas or the templates.
func mentions(c *chart.Chart, word *regexp.Regexp, key string) bool {
	for _, file := range c.Raw {
		if (file.Name == "values.yaml" || file.Name == "values.schema.json" || strings.HasPrefix(file.Name, "templates/")) &&
			bytes.Contains(file.Data, []byte(key)) && word.Match(file.Data) {
			return true
		}
	}
	return slices.ContainsFunc(c.Dependencies(), func(sub *chart.Chart) bool { return mentions(sub, word, key) })
}

// similar is true of two keys that differ only in case and separators, or by one typo.
// Short keys, and keys that differ in a digit, are too often both real.
func similar(a, b string) bool {
	if a == b || len(a) > len(b)+3 || len(b) > len(a)+3 {
		return false
	}
	a = separators.Replace(strings.ToLower(a))
	b = separators.Replace(strings.ToLower(b))
	if a == b {
		return true
	}
	if max(len(a), len(b)) < 5 {
		return false
	}
	for a != "" && b != "" && a[0] == b[0] {
		a = a[1:]
		b = b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a = a[:len(a)-1]
		b = b[:len(b)-1]
	}
	swapped := len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
	return (swapped || len(a) <= 1 && len(b) <= 1) && !strings.ContainsAny(a+b, "0123456789")
}

var separators = strings.NewReplacer("-", "", "_", "")
