package values

import (
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
	helmyaml "sigs.k8s.io/yaml"
)

// Value converts n with the types that helmfile gives: `yes` is text and whole numbers are ints.
// It does not leave maps to yaml.v3, whose search for duplicate keys is quadratic.
func (n Node) Value(duplicates Duplicates) (any, error) {
	switch {
	case n.YAML.Kind == yaml.MappingNode:
		return n.Table(duplicates)
	case n.YAML.Kind == yaml.SequenceNode:
		list := make([]any, len(n.YAML.Content))
		for i, item := range n.YAML.Content {
			var err error
			if list[i], err = n.Child(item).Value(duplicates); err != nil {
				return nil, err
			}
		}
		return list, nil
	case n.YAML.Tag == "!!str":
		return n.YAML.Value, nil
	}
	var value any
	if n.YAML.Decode(&value) != nil {
		return nil, n.Errorf("%s is not a valid %s", n.Describe(), n.YAML.Tag)
	}
	return value, nil
}

// Table is Value for a node that has to be a map, or empty.
func (n Node) Table(duplicates Duplicates) (map[string]any, error) {
	if err := n.checkTable(); err != nil {
		return nil, err
	}
	pairs, err := n.Pairs(duplicates)
	if err != nil {
		return nil, err
	}
	table := make(map[string]any, len(pairs))
	for _, pair := range pairs {
		if table[pair.Key.YAML.Value], err = pair.Value.Value(duplicates); err != nil {
			return nil, err
		}
	}
	return table, nil
}

func (n Node) checkTable() error {
	if n.YAML.Kind != yaml.MappingNode && !n.IsNull() {
		return n.Errorf("values must be a map of `key: value` lines, but this is %s", n.Describe())
	}
	return nil
}

// HelmTable reads the first document of a file, whose root is n, as Helm does:
// `yes` and `on` are booleans and every number is a float64.
func (n Node) HelmTable() (map[string]any, error) { return n.helmTable([]byte(n.Text.Body)) }

// MergeDocuments reads a file of several documents as Helm 4 does, each laid over those before it.
func MergeDocuments(documents []Node) (Layer, error) {
	merged := Layer{Node: documents[0], Secret: documents[0].Text.Secret}
	for _, node := range documents {
		// Writing a node keeps its quotes, which is all that Helm's types depend on.
		text, err := yaml.Marshal(node.YAML)
		if err != nil {
			return merged, node.Errorf("%w", err)
		}
		table, err := node.helmTable(text)
		if err != nil {
			return merged, err
		}
		merged.Table = Replace.Merge(merged.Table, table)
		merged.Documents = append(merged.Documents, Layer{Table: table, Node: node, Secret: merged.Secret})
	}
	return merged, nil
}

func (n Node) helmTable(text []byte) (map[string]any, error) {
	if err := n.checkTable(); err != nil {
		return nil, err
	}
	table := map[string]any{}
	if err := helmyaml.Unmarshal(text, &table); err != nil {
		// Our own reading can say on which line.
		if _, located := n.Table(LastDuplicateWins); located != nil {
			return nil, located
		}
		return nil, syntaxError(n.Text, err)
	}
	return table, nil
}

// ForHelm copies a table, with the types that Helm would read from it as a file.
func ForHelm(table map[string]any) map[string]any {
	return MapLeaves(table, func(leaf any) any {
		switch v := leaf.(type) {
		case int:
			return float64(v)
		case int64:
			return float64(v)
		case uint64:
			return float64(v)
		case time.Time:
			return v.Format(time.RFC3339Nano)
		}
		return leaf
	})
}

// Clone copies a table and everything in it.
func Clone(table map[string]any) map[string]any {
	return MapLeaves(table, func(leaf any) any { return leaf })
}

// MapLeaves copies a table, passing whatever is neither a map nor a list through change.
func MapLeaves(table map[string]any, change func(any) any) map[string]any {
	result := make(map[string]any, len(table))
	for key, value := range table {
		result[key] = mapValue(value, change)
	}
	return result
}

func mapValue(value any, change func(any) any) any {
	switch v := value.(type) {
	case map[string]any:
		return MapLeaves(v, change)
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = mapValue(item, change)
		}
		return list
	}
	return change(value)
}

// TooDeep tells whether a value nests past the limit, as one does that holds itself.
func TooDeep(value any) bool { return deeperThan(maxDepth, value) }

func deeperThan(levels int, value any) bool {
	var items iter.Seq[any]
	switch v := value.(type) {
	case map[string]any:
		items = maps.Values(v)
	case []any:
		items = slices.Values(v)
	default:
		return false
	}
	for item := range items {
		if levels == 0 || deeperThan(levels-1, item) {
			return true
		}
	}
	return false
}

// Marshal writes YAML as helmfile does: sorted keys, indented lists and a final newline.
func Marshal(value any) (string, error) {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := encoder.Encode(value); err != nil {
		return "", err
	}
	err := encoder.Close()
	return text.String(), err
}
