package patch

import (
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// maxAliasedNodes bounds what a document's aliases may stand for. It also ends an alias that holds itself.
const maxAliasedNodes = 100_000

// expandAliases replaces each alias with a copy, so that a change in one place shows in no other.
func expandAliases(document *yaml.RNode) error {
	count := 0
	countAliased(document.YNode(), false, &count)
	if count > maxAliasedNodes {
		return fmt.Errorf("line %d: the document's aliases stand for more than %d keys and values, or for themselves",
			document.YNode().Line, maxAliasedNodes)
	}
	expand(document.YNode())
	return nil
}

// hasOuterAlias reports whether an object has an alias whose anchor is not within it.
func hasOuterAlias(object *yaml.RNode) bool {
	anchors := map[*yaml.Node]bool{}
	var search func(*yaml.Node) bool
	search = func(node *yaml.Node) bool {
		if node.Anchor != "" {
			anchors[node] = true
		}
		return node.Alias != nil && !anchors[node.Alias] || slices.ContainsFunc(node.Content, search)
	}
	return search(object.YNode())
}

func countAliased(node *yaml.Node, aliased bool, count *int) {
	if aliased {
		*count++
	}
	if *count > maxAliasedNodes {
		return
	}
	if node.Alias != nil {
		countAliased(node.Alias, true, count)
	}
	for _, child := range node.Content {
		countAliased(child, aliased, count)
	}
}

// expand does what kustomize's DeAnchor does, which however misses the merge key of a map that is itself merged.
// An anchor comes before its aliases, so the node that an alias names is expanded already.
func expand(node *yaml.Node) {
	if node.Alias != nil {
		*node = *yaml.CopyYNode(node.Alias)
		return
	}
	node.Anchor = ""
	for _, child := range node.Content {
		expand(child)
	}
	if node.Kind == yaml.MappingNode && slices.ContainsFunc(node.Content, isMergeKey) {
		node.Content = mergedFields(node.Content)
	}
}

func isMergeKey(node *yaml.Node) bool { return node.Tag == yaml.MergeTag }

// mergedFields replaces << with the fields of its maps. A map's own fields win, and then the earlier map's.
func mergedFields(content []*yaml.Node) []*yaml.Node {
	var fields, inherited []*yaml.Node
	taken := map[string]bool{}
	for field := range slices.Chunk(content, 2) {
		sources := field[1:]
		if field[1].Kind == yaml.SequenceNode {
			sources = field[1].Content
		}
		if !isMergeKey(field[0]) || slices.ContainsFunc(sources, func(source *yaml.Node) bool { return source.Kind != yaml.MappingNode }) {
			fields = append(fields, field...)
			taken[field[0].Value] = true
			continue
		}
		for _, source := range sources {
			inherited = append(inherited, source.Content...)
		}
	}
	for field := range slices.Chunk(inherited, 2) {
		if !taken[field[0].Value] {
			fields = append(fields, field...)
			taken[field[0].Value] = true
		}
	}
	return fields
}
