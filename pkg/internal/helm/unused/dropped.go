package unused

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/helmright/helmright/pkg/internal/source/charts"
)

// Dropped lists the values that one version of a chart reads and a newer one does not.
// What otherTemplates mention as .Values counts as read by both.
func Dropped(present, newer *charts.Chart, values map[string]any, otherTemplates ...string) ([]Path, error) {
	before, err := Find(present, values, otherTemplates...)
	if err != nil {
		return nil, err
	}
	after, err := Find(newer, values, otherTemplates...)
	if err != nil {
		return nil, err
	}
	leaves := leavesOf(nil, values)
	read := slices.DeleteFunc(slices.Clone(leaves), func(leaf Path) bool { return isBelowAny(leaf, before) })
	dropped := slices.DeleteFunc(slices.Clone(after), func(path Path) bool {
		return !slices.ContainsFunc(read, func(leaf Path) bool { return isBelowAny(leaf, []Path{path}) })
	})

	// Find gives up on a chart that passes its whole context around, as the largest do. What such a chart says by name still tells.
	was, _ := present.Parsed() // Find has parsed both
	is, _ := newer.Parsed()
	named, stillNamed := namesOf(was), namesOf(is, otherTemplates...)
	for _, path := range leaves {
		forSubchart := slices.ContainsFunc(is.Metadata.Dependencies, func(d *chart.Dependency) bool {
			return path[0] == d.Name || path[0] == d.Alias || path[0] == "global" || strings.Contains(d.Condition, path.String())
		})
		gone := named[".Values."+path.String()] && !mayName(stillNamed, path) && path.IsIn(was.Values) && !path.IsIn(is.Values)
		if gone && !forSubchart && !isBelowAny(path, after) {
			dropped = append(dropped, path)
		}
	}
	return dropped, nil
}

// isBelowAny reports whether a path is one of the others, or lies below one.
func isBelowAny(path Path, others []Path) bool {
	return slices.ContainsFunc(others, func(other Path) bool { return slices.Equal(other, path[:min(len(other), len(path))]) })
}

// leavesOf lists the values that are no maps. A null sets nothing.
func leavesOf(prefix Path, values map[string]any) []Path {
	var leaves []Path
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if table, isTable := values[key].(map[string]any); isTable {
			leaves = append(leaves, leavesOf(prefix.with(key), table)...)
		} else if values[key] != nil {
			leaves = append(leaves, prefix.with(key))
		}
	}
	return leaves
}

var fieldChain = regexp.MustCompile(`(?:\.\w+\)?){2,}`)

// namesOf gathers the chains of fields that a chart's own files spell out, such as ".Values.image.tag".
// It leaves out the notes, which write no object and often go on naming a value that is gone.
func namesOf(c *chart.Chart, otherTemplates ...string) map[string]bool {
	texts := slices.Clone(otherTemplates)
	for _, file := range c.Raw {
		isTemplate := strings.HasPrefix(file.Name, "templates/") && file.Name != "templates/NOTES.txt"
		if isTemplate || file.Name == "values.yaml" {
			texts = append(texts, string(file.Data))
		}
	}
	names := map[string]bool{}
	for _, text := range texts {
		for _, chain := range fieldChain.FindAllString(text, -1) {
			names[strings.ReplaceAll(chain, ")", "")] = true
		}
	}
	return names
}

// mayName reports whether a chain has the path's last two keys, or ends in the map that holds it.
func mayName(names map[string]bool, path Path) bool {
	keys := append([]string{"Values"}, path...)
	parent, last := "."+keys[len(keys)-2], "."+keys[len(keys)-1]
	for name := range names {
		if strings.Contains(name+".", parent+last+".") || len(path) > 1 && strings.HasSuffix(name, parent) {
			return true
		}
	}
	return false
}
