package values

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// Setting is one place that sets a value.
type Setting struct {
	Value  any
	Source spec.Position
	Secret bool
}

// Origin says where one value was set, and what it overrode. A list counts as one value.
type Origin struct {
	// Path is dotted. A dot within a key follows a backslash.
	Path string
	// Settings holds the one that applies, and then those that it overrode, strongest first.
	Settings []Setting
}

// Explain returns the origin of each final value, in the order of their paths.
func (s Stack) Explain() ([]Origin, error) {
	final, err := s.Merge()
	if err != nil {
		return nil, err
	}
	history := history{}
	for _, layer := range s.Layers {
		history.addLayer(layer)
	}
	for _, set := range s.orderedSets() {
		alone := map[string]any{}
		if err := set.apply(alone, s.Files); err != nil {
			return nil, err
		}
		history.add("", alone, Node{}, Setting{Source: set.Source, Secret: set.Secret})
	}
	return history.origins("", final), nil
}

// history holds the settings of each path, weakest first. It includes maps, which a later value may replace whole.
type history map[string][]Setting

func joinPath(prefix, key string) string {
	return strings.TrimPrefix(prefix+"."+strings.ReplaceAll(key, ".", `\.`), ".")
}

func (h history) addLayer(layer Layer) {
	for _, document := range layer.Documents {
		h.addLayer(document)
	}
	if layer.Documents == nil {
		h.add("", layer.Table, layer.Node, Setting{Secret: layer.Secret})
	}
}

func (h history) add(prefix string, table map[string]any, node Node, outer Setting) {
	written := map[string]Pair{}
	if node.YAML != nil && node.YAML.Kind == yaml.MappingNode {
		outer.Source = node.Text.Position(node.YAML.Line)
		pairs, _ := node.Pairs(LastDuplicateWins)
		for _, pair := range pairs {
			written[pair.Key.YAML.Value] = pair
		}
	}
	for key, value := range table {
		setting := outer
		path := joinPath(prefix, key)
		pair, ok := written[key]
		if ok {
			setting.Source = pair.Key.Text.Position(pair.Key.YAML.Line)
			setting.Secret = setting.Secret || pair.Value.YAML.Kind != yaml.MappingNode && hasReference(pair.Value.YAML)
		}
		setting.Value = value
		h[path] = append(h[path], setting)
		if inner, ok := value.(map[string]any); ok {
			h.add(path, inner, pair.Value, setting)
		}
	}
}

func hasReference(node *yaml.Node) bool {
	return strings.Contains(node.Value, "ref+") || slices.ContainsFunc(node.Content, hasReference)
}

func (h history) origins(prefix string, table map[string]any) []Origin {
	var origins []Origin
	for _, key := range slices.Sorted(maps.Keys(table)) {
		path := joinPath(prefix, key)
		if inner, ok := table[key].(map[string]any); ok && len(inner) > 0 {
			origins = append(origins, h.origins(path, inner)...)
			continue
		}
		settings := slices.Clone(h[path])
		slices.Reverse(settings)
		if _, isList := table[key].([]any); isList {
			// A set flag may have changed only one item, and the others may be secret.
			settings[0].Value = table[key]
			settings[0].Secret = slices.ContainsFunc(settings, func(s Setting) bool { return s.Secret })
		}
		origins = append(origins, Origin{Path: path, Settings: settings})
	}
	return origins
}
