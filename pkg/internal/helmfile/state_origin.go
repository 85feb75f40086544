package helmfile

import (
	"fmt"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/helmright/helmright/pkg/internal/helmfile/values"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// stateLayer is one file or inline map of state values.
type stateLayer struct {
	values.Layer
	// isDefault is set for the top-level `values`, which every environment's override.
	isDefault bool
}

// StateValue is a state value, and where it is written.
type StateValue struct {
	// Path is dotted.
	Path   string
	Source spec.Position
	node   values.Node
}

// plainStateValue matches a key whose value is one state value, unchanged. A release template has the action inside another.
var plainStateValue = regexp.MustCompile(
	":\\s*[\"']?(?:\\{\\{\\s*`)?\\{\\{-?\\s*\\$?\\.(?:Values|StateValues|Environment\\.Values)\\.([\\w.]+)" +
		"\\s*(?:\\|\\s*(?:quote|squote|toJson)\\s*)?-?\\}\\}(?:`\\s*\\}\\})?[\"']?\\s*(?:#.*)?$")

// StateValueAt follows a line that takes a state value unchanged to the place that sets it for this environment.
// It returns nil if the line does something else.
func (r *Result) StateValueAt(release *spec.Release, at spec.Position) (*StateValue, error) {
	if info, err := os.Stat(at.File); err != nil || !info.Mode().IsRegular() {
		return nil, nil
	}
	content, err := os.ReadFile(at.File)
	if err != nil {
		return nil, err
	}
	_, line := lineOf(string(content), at.Line)
	match := plainStateValue.FindStringSubmatch(line)
	if match == nil {
		return nil, nil
	}
	own := r.declared[release].file
	path := strings.Split(match[1], ".")
	final, _ := valueAt(own.scope.merged(), path)
	if _, isSet := valueAt(own.scope.sets, path); isSet {
		return nil, fmt.Errorf("the state value %s comes from the command line", match[1])
	}
	for f := own; f != nil; f = f.parent {
		switch nodes := f.settersOf(path, final); len(nodes) {
		case 0:
		case 1:
			return &StateValue{Path: match[1], Source: nodes[0].Text.Position(nodes[0].YAML.Line), node: nodes[0]}, nil
		default:
			return nil, fmt.Errorf("the state value %s is set alike at %s and at %s", match[1],
				nodes[0].Text.Position(nodes[0].YAML.Line), nodes[1].Text.Position(nodes[1].YAML.Line))
		}
	}
	return nil, nil
}

// settersOf lists the places in which the file's state values have that value at the path. Defaults count only if nothing else does.
func (f *file) settersOf(path []string, value any) []values.Node {
	var defaults, others []values.Node
	for _, layer := range f.stateLayers {
		written, found := valueAt(layer.Table, path)
		node := nodeAt(layer.Node, path)
		if !found || node.YAML == nil || !reflect.DeepEqual(written, value) {
			continue
		}
		list := &others
		if layer.isDefault {
			list = &defaults
		}
		// A file may be read more than once.
		at := node.Text.Position(node.YAML.Line)
		if !slices.ContainsFunc(*list, func(other values.Node) bool { return other.Text.Position(other.YAML.Line) == at }) {
			*list = append(*list, node)
		}
	}
	if len(others) > 0 {
		return others
	}
	return defaults
}

func valueAt(table map[string]any, path []string) (value any, found bool) {
	for _, key := range path {
		if value, found = table[key]; !found {
			return nil, false
		}
		table, _ = value.(map[string]any)
	}
	return value, found
}

// nodeAt returns the zero Node if nothing is written at the path.
func nodeAt(node values.Node, path []string) values.Node {
	for _, key := range path {
		if node.YAML == nil || node.YAML.Kind != yaml.MappingNode {
			return values.Node{}
		}
		pairs, _ := node.Pairs(values.LastDuplicateWins) // it has been read by the same call
		at := slices.IndexFunc(pairs, func(pair values.Pair) bool { return pair.Key.YAML.Value == key })
		if at < 0 {
			return values.Node{}
		}
		node = pairs[at].Value
	}
	return node
}
