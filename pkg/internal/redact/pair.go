package redact

import (
	"encoding/base64"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
)

// The marks for a value of a Secret are those that users know from helm-diff.
const (
	sameMark    = "REDACTED"
	removedMark = "--------"
	addedMark   = "++++++++"
)

const lastApplied = "kubectl.kubernetes.io/last-applied-configuration"

// MaskPair returns copies of two versions of an object, either of which may be nil, with
// their secrets hidden and their structure intact. What differed still differs: a Secret's
// values are marked as the same or not, and secrets elsewhere are numbered.
// What stood where after has a secret is hidden too.
func (m *Masker) MaskPair(before, after map[string]any) (maskedBefore, maskedAfter map[string]any) {
	if m.Revealed() {
		return before, after
	}
	old := side{masker: m, numbers: map[string]int{}, former: m.formerIn(before, after, inEveryRelease), mark: removedMark}
	wanted := old
	wanted.mark = addedMark
	return old.mapping(before, after), wanted.mapping(after, before)
}

// side masks one version of an object. Its methods take a node and the other version's node at the same place.
type side struct {
	masker *Masker
	// numbers and former are shared by both sides, so that the same text looks the same in both.
	numbers map[string]int
	former  former
	mark    string
	// ofValues is set for a release's values, which are hidden whole more readily than an object's fields.
	ofValues bool
}

func (s side) number(secret string) string {
	if s.numbers[secret] == 0 {
		s.numbers[secret] = len(s.numbers) + 1
	}
	return "<secret " + strconv.Itoa(s.numbers[secret]) + ">"
}

func (s side) node(node, other any) any {
	switch node := node.(type) {
	case map[string]any:
		others, _ := other.(map[string]any)
		return s.mapping(node, others)
	case []any:
		others, _ := other.([]any)
		others = slices.Concat(others, make([]any, max(len(node)-len(others), 0)))
		masked := make([]any, len(node))
		for i, item := range node {
			masked[i] = s.node(item, others[i])
		}
		return masked
	case string:
		if copiesSecret(node) {
			return s.number(node)
		}
		return s.text(node)
	case int64, float64:
		text := fmt.Sprint(node)
		if masked := s.text(text); masked != text {
			return masked
		}
	}
	return node
}

func (s side) text(text string) string {
	if s.ofValues && s.masker.isWholeSecret(text) {
		return s.number(text)
	}
	return replaceSpans(text, merge(append(s.masker.find(text, 0), s.former[text]...)), s.number)
}

func (s side) mapping(node, other map[string]any) map[string]any {
	if node == nil {
		return nil
	}
	masked := make(map[string]any, len(node))
	secret := isSecret(node)
	// In order, so that the numbers are the same in every run.
	for _, key := range slices.Sorted(maps.Keys(node)) {
		switch value := node[key]; {
		case secret && holdsData(node, key):
			masked[s.name(key)] = s.data(key, value, other[key])
		case s.ofValues && isCredential(node, key):
			masked[s.name(key)] = s.number(fmt.Sprint(value))
		case key == "metadata":
			masked[key] = s.metadata(value, other[key], secret)
		case (key == "apiVersion" || key == "kind") && node["metadata"] != nil:
			masked[key] = value
		default:
			masked[s.name(key)] = s.node(value, other[key])
		}
	}
	return masked
}

func (s side) name(name string) string { return s.masker.replace(name, distinctive, s.number) }

// metadata keeps the name and the namespace readable.
func (s side) metadata(node, other any, ofSecret bool) any {
	fields, isMap := node.(map[string]any)
	if !isMap {
		return s.node(node, other)
	}
	rest := maps.Clone(fields)
	name, named := fields["name"].(string)
	namespace, namespaced := fields["namespace"].(string)
	if named {
		delete(rest, "name")
	}
	if namespaced {
		delete(rest, "namespace")
	}
	others, _ := other.(map[string]any)
	masked := s.mapping(rest, others)
	if named {
		masked["name"] = s.name(name)
	}
	if namespaced {
		masked["namespace"] = namespace
	}
	// On a Secret, this annotation is hidden even if it is too damaged to be recognised.
	annotations, _ := fields["annotations"].(map[string]any)
	if shown, ok := masked["annotations"].(map[string]any); ok && ofSecret && annotations[lastApplied] != nil {
		shown[lastApplied] = s.number(fmt.Sprint(annotations[lastApplied]))
	}
	return masked
}

func (s side) data(field string, content, other any) any {
	entries, isMap := content.(map[string]any)
	if !isMap {
		return s.hide(field, content, other)
	}
	others, _ := other.(map[string]any)
	masked := make(map[string]any, len(entries))
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		masked[s.name(key)] = s.hide(field, entries[key], others[key])
	}
	return masked
}

func (s side) hide(field string, value, other any) any {
	if value == nil {
		return nil
	}
	text := fmt.Sprint(value)
	size := len(text)
	if data, err := base64.StdEncoding.DecodeString(text); field == "data" && err == nil {
		size = len(data)
	}
	mark := s.mark
	if reflect.DeepEqual(value, other) {
		mark = sameMark
	}
	return fmt.Sprintf("%s # (%d bytes)", mark, size)
}

// MaskChange is MaskPair for two versions of one text.
func (m *Masker) MaskChange(before, after string) (maskedBefore, maskedAfter string) {
	if m.Revealed() {
		return before, after
	}
	both := side{masker: m, numbers: map[string]int{}, former: m.formerIn(before, after, inEveryRelease)}
	return both.text(before), both.text(after)
}
