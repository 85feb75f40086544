// Package values reads YAML into trees of values, and merges them by helmfile's rules and Helm's.
// It writes nothing, and reaches no cluster.
package values

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/helmright/helmright/pkg/internal/helmfile/textfile"
)

// What aliases may add to one document, and how deep it may nest.
const (
	maxAliasNodes = 1_000_000
	maxAliasBytes = 64 << 20
	maxDepth      = 1000
)

// Node is a piece of parsed YAML with the text that it came from.
type Node struct {
	YAML *yaml.Node
	Text *textfile.Text
}

// Child wraps a node below n, following an alias.
func (n Node) Child(child *yaml.Node) Node {
	if child.Kind == yaml.AliasNode {
		child = child.Alias
	}
	return Node{YAML: child, Text: n.Text}
}

// IsNull tells whether nothing was written here.
func (n Node) IsNull() bool { return n.YAML.Kind == yaml.ScalarNode && n.YAML.Tag == "!!null" }

// Errorf makes an error that points at n.
func (n Node) Errorf(format string, args ...any) error {
	return n.Text.Errorf(n.YAML.Line, format, args...)
}

// Parse returns the root of each document of text.
// After an error, it returns the documents that came before.
func Parse(text *textfile.Text) ([]Node, error) {
	var documents []Node
	decoder := yaml.NewDecoder(strings.NewReader(text.Body))
	budget := expansion{sizes: map[*yaml.Node]size{}}
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return documents, syntaxError(text, err)
		}
		root := Node{Text: text}.Child(document.Content[0])
		if _, err := budget.measure(text, document.Content[0]); err != nil {
			return documents, err
		}
		documents = append(documents, root)
	}
}

var yamlError = regexp.MustCompile(`(?s)^(?:error converting YAML to JSON: )?(?:yaml: )?(?:line (\d+): )?(.*)`)

func syntaxError(text *textfile.Text, err error) error {
	match := yamlError.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(match[1])
	advice := ""
	problem := match[2]
	switch {
	case strings.Contains(problem, "UTF-8"), strings.Contains(problem, "control characters"):
		advice = "; save the file as UTF-8 text"
	case strings.Contains(text.Body, ":\u00a0"):
		line = 1 + strings.Count(text.Body[:strings.Index(text.Body, ":\u00a0")], "\n")
		advice = "; this line has a no-break space after its colon, as text from a web page may: type a plain space there"
	case strings.Contains(problem, "cannot start any token"):
		// yaml.v3 leaves the line out if it is the first.
		line = max(line, 1)
		advice = "; indent with spaces, not tabs, and quote a value that starts with @, % or `"
	case strings.Contains(problem, "did not find expected"), strings.Contains(problem, "not allowed in this context"):
		advice = "; check the indentation and quoting from here on"
	}
	return text.Errorf(line, "not valid YAML: %s%s", match[2], advice)
}

// expansion adds up what aliases stand for, without expanding them.
type expansion struct {
	sizes map[*yaml.Node]size
	added size
}

type size struct{ nodes, bytes, depth int }

func (e *expansion) measure(text *textfile.Text, node *yaml.Node) (size, error) {
	if node.Kind == yaml.AliasNode {
		target, complete := e.sizes[node.Alias]
		if !complete {
			return size{}, text.Errorf(node.Line, "alias *%s is inside its own anchor", node.Value)
		}
		e.added.nodes += target.nodes
		e.added.bytes += target.bytes
		if e.added.nodes > maxAliasNodes || e.added.bytes > maxAliasBytes {
			return size{}, text.Errorf(node.Line, "aliases expand past the limit of a million values or 64 MiB; repeat less")
		}
		return target, nil
	}
	total := size{nodes: 1, bytes: len(node.Value)}
	for _, child := range node.Content {
		inner, err := e.measure(text, child)
		if err != nil {
			return size{}, err
		}
		total = size{total.nodes + inner.nodes, total.bytes + inner.bytes, max(total.depth, inner.depth+1)}
	}
	if total.depth > maxDepth {
		return size{}, text.Errorf(node.Line, "nested past the limit of %d levels", maxDepth)
	}
	if node.Anchor != "" {
		e.sizes[node] = total
	}
	return total, nil
}

// Pair is one entry of a map.
type Pair struct{ Key, Value Node }

// Duplicates says what becomes of a key that a map has twice.
type Duplicates bool

// helmfile refuses such a key in what it reads itself, while Helm takes the last.
const (
	RefuseDuplicates  Duplicates = false
	LastDuplicateWins Duplicates = true
)

// Pairs lists the entries of a map, those brought in by `<<` included.
func (n Node) Pairs(duplicates Duplicates) ([]Pair, error) {
	content := n.YAML.Content
	pairs := make([]Pair, 0, len(content)/2)
	index := make(map[string]int, len(content)/2)
	var merged []Pair
	for i := 0; i+1 < len(content); i += 2 {
		pair := Pair{n.Child(content[i]), n.Child(content[i+1])}
		key := pair.Key.YAML
		at, seen := index[key.Value]
		switch {
		case key.Kind != yaml.ScalarNode:
			return nil, pair.Key.Errorf("a key must be plain text; if this is a template action, quote it or name the file .gotmpl")
		case key.Tag == "!!merge":
			more, err := pair.Value.mergedPairs(duplicates)
			if err != nil {
				return nil, err
			}
			merged = append(merged, more...)
		case !seen:
			index[key.Value] = len(pairs)
			pairs = append(pairs, pair)
		case duplicates == LastDuplicateWins:
			pairs[at] = pair
		default:
			return nil, pair.Key.Errorf("key %q is already set at %s; remove one of the two", key.Value, n.Text.Position(pairs[at].Key.YAML.Line))
		}
	}
	for _, pair := range merged {
		if _, seen := index[pair.Key.YAML.Value]; !seen {
			index[pair.Key.YAML.Value] = len(pairs)
			pairs = append(pairs, pair)
		}
	}
	return pairs, nil
}

// mergedPairs reads the value of `<<`: a map, or a list of maps of which the first wins.
func (n Node) mergedPairs(duplicates Duplicates) ([]Pair, error) {
	sources := []*yaml.Node{n.YAML}
	if n.YAML.Kind == yaml.SequenceNode {
		sources = n.YAML.Content
	}
	var pairs []Pair
	for _, source := range sources {
		child := n.Child(source)
		if child.YAML.Kind != yaml.MappingNode {
			return nil, child.Errorf("<< takes a map or a list of maps")
		}
		more, err := child.Pairs(duplicates)
		if err != nil {
			return nil, err
		}
		pairs = append(pairs, more...)
	}
	return pairs, nil
}

// Describe names the kind of n for a message.
func (n Node) Describe() string {
	switch {
	case n.YAML.Kind == yaml.MappingNode:
		return "a map"
	case n.YAML.Kind == yaml.SequenceNode:
		return "a list"
	case n.Text.Secret || len(n.YAML.Value) > 40:
		return "text"
	}
	return fmt.Sprintf("%q", n.YAML.Value)
}
