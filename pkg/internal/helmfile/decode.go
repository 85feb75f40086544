package helmfile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"

	"github.com/helmright/helmright/pkg/internal/helmfile/helmflags"
	"github.com/helmright/helmright/pkg/internal/helmfile/values"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// noEffectReasons completes the noeffect tags of the schema.
var noEffectReasons = map[string]string{
	"builtIn":       "Helm and kustomize are built in",
	"noModel":       "helmright does not call a language model",
	"liveDiff":      "the diff always uses the cluster's version, as the upgrade does",
	"retries":       "a wait retries until its timeout",
	"kubedog":       helmflags.NoClientRate,
	"noHelmProcess": helmflags.NoHelmProcess,
	"freshTags":     "a range is always resolved from the registry's tags, unless skipRefresh is set",
	"built":         "it is a note in the output of `build`",
}

// key is one key of a map in the format.
type key struct {
	name  string
	index []int
	field reflect.StructField
}

// asksForMore reports whether a key without effect has a value that asks for something other than what happens anyway.
func (k key) asksForMore(value reflect.Value) bool {
	if k.field.Tag.Get("alwayson") != "" {
		return !value.IsNil() && isBlank(value)
	}
	return !isBlank(value)
}

// keysOf lists the keys of a schema type by name.
var keysOf = memoize(func(t reflect.Type) map[string]key {
	keys := map[string]key{}
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); name != "" && name != "-" {
			keys[name] = key{name: name, index: field.Index, field: field}
		}
	}
	return keys
})

func memoize[K comparable, V any](compute func(K) V) func(K) V {
	var results sync.Map
	return func(k K) V {
		result, ok := results.Load(k)
		if !ok {
			result, _ = results.LoadOrStore(k, compute(k))
		}
		value, _ := result.(V)
		return value
	}
}

// maxProblems bounds how many mistakes of one document are told at once.
const maxProblems = 10

// decoder fills the schema's types from YAML. Unlike yaml.v3's own it keeps
// positions, goes on after a mistake, and says what the author may have meant.
type decoder struct {
	notes *notes
	// isTemplate is set if the text is what a template has printed.
	isTemplate bool
	problems   []error
}

func decodeDocument(node values.Node, isTemplate bool, notes *notes) (document, error) {
	var doc document
	d := &decoder{notes: notes, isTemplate: isTemplate}
	d.decode(node, reflect.ValueOf(&doc).Elem(), key{name: "the file"})
	return doc, errors.Join(d.problems...)
}

func (d *decoder) fail(err error) {
	if err != nil {
		d.problems = append(d.problems, err)
	}
}

func (d *decoder) mismatch(node values.Node, k key, wanted string) {
	d.fail(node.Errorf("%s must be %s, but it is %s", k.name, wanted, node.Describe()))
}

func (d *decoder) decode(node values.Node, target reflect.Value, k key) {
	if len(d.problems) >= maxProblems {
		return
	}
	if node.IsNull() {
		if releases, ok := target.Addr().Interface().(*[]release); ok {
			*releases = []release{}
		}
		return
	}
	switch target.Kind() {
	case reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		d.decode(node, target.Elem(), k)
	case reflect.Struct:
		d.decodeStruct(node, target, k)
	case reflect.Slice:
		d.decodeList(node, target, k)
	case reflect.Map:
		d.decodeMap(node, target, k)
	case reflect.Interface:
		value, err := node.Value(values.RefuseDuplicates)
		d.fail(err)
		if value != nil {
			target.Set(reflect.ValueOf(value))
		}
	default:
		d.decodeScalar(node, target, k)
	}
}

func (d *decoder) decodeScalar(node values.Node, target reflect.Value, k key) {
	scalar := node.YAML.Kind == yaml.ScalarNode
	switch target.Kind() {
	case reflect.Bool:
		if !scalar || node.YAML.Decode(target.Addr().Interface()) != nil {
			d.mismatch(node, k, "true or false, without quotes")
		}
	case reflect.Int:
		if !scalar || node.YAML.Decode(target.Addr().Interface()) != nil {
			d.mismatch(node, k, "a whole number, without quotes or a unit")
		} else if target.Int() < 0 {
			d.notes.warn("%s: %s is negative, which counts as 0.", node.Text.Position(node.YAML.Line), k.name)
		}
	default:
		text := node.YAML.Value
		if !scalar || node.YAML.Tag == "!!binary" && node.YAML.Decode(&text) != nil {
			d.mismatch(node, k, "text")
		} else {
			d.checkChoice(node, k)
		}
		target.SetString(text)
	}
}

func (d *decoder) checkChoice(node values.Node, k key) {
	text := node.YAML.Value
	choices := k.field.Tag.Get("enum")
	if choices == "" || text == "" || slices.Contains(strings.Split(choices, ","), text) {
		return
	}
	wanted := "one of " + strings.ReplaceAll(choices, ",", ", ")
	at := node.Text.Position(node.YAML.Line)
	switch outcome := k.field.Tag.Get("otherwise"); {
	case outcome == "":
		d.mismatch(node, k, wanted)
	case k.field.Tag.Get("stops") != "":
		d.notes.refuse("%s: %s is %s; make it %s", at, k.name, node.Describe(), wanted)
	default:
		d.notes.warn("%s: %s is %s, which is not %s. %s.", at, k.name, node.Describe(), wanted, outcome)
	}
}

func (d *decoder) unknownKey(written values.Node, in key, keys map[string]key) {
	if len(d.problems) >= maxProblems {
		return
	}
	name := written.YAML.Value
	// helmfile reads kubectlApply as a map of any keys.
	if in.name == "kubectlApply" {
		d.notes.refuse("%s: the key %q in kubectlApply would have no effect, as only filename and kustomize do; remove it",
			written.Text.Position(written.YAML.Line), name)
		return
	}
	d.fail(written.Errorf("unknown key %q in %s; %s", name, in.name, adviseOnKey(name, keys)))
}

func (d *decoder) decodeList(node values.Node, target reflect.Value, k key) {
	items := node.YAML.Content
	if node.YAML.Kind != yaml.SequenceNode {
		if _, ok := target.Interface().(interface{ takesOne() }); !ok {
			d.mismatch(node, k, "a list, each item after a dash")
			return
		}
		items = []*yaml.Node{node.YAML}
	}
	k.name = "an item of " + k.name
	list := reflect.MakeSlice(target.Type(), len(items), len(items))
	count := 0
	for _, item := range items {
		if child := node.Child(item); !child.IsNull() {
			d.decode(child, list.Index(count), k)
			count++
		}
	}
	target.Set(list.Slice(0, count))
}

func (d *decoder) pairs(node values.Node, k key) []values.Pair {
	if node.YAML.Kind != yaml.MappingNode {
		d.mismatch(node, k, "a map of `key: value` lines")
		return nil
	}
	pairs, err := node.Pairs(values.RefuseDuplicates)
	d.fail(err)
	return pairs
}

func (d *decoder) decodeMap(node values.Node, target reflect.Value, k key) {
	target.Set(reflect.MakeMap(target.Type()))
	for _, pair := range d.pairs(node, k) {
		value := reflect.New(target.Type().Elem()).Elem()
		d.decode(pair.Value, value, key{name: k.name + "." + pair.Key.YAML.Value})
		target.SetMapIndex(reflect.ValueOf(pair.Key.YAML.Value), value)
	}
}

func (d *decoder) decodeStruct(node values.Node, target reflect.Value, k key) {
	if thing, ok := target.Addr().Interface().(interface{ place(spec.Position) }); ok {
		thing.place(node.Text.Position(node.YAML.Line))
	}
	if d.decodeShortForm(node, target.Addr().Interface(), k) {
		return
	}
	keys := keysOf(target.Type())
	for _, pair := range d.pairs(node, k) {
		known, ok := keys[pair.Key.YAML.Value]
		if !ok {
			d.unknownKey(pair.Key, k, keys)
			continue
		}
		field := target.FieldByIndex(known.index)
		d.decode(pair.Value, field, known)
		if r, ok := target.Addr().Interface().(*release); ok && known.name == "version" {
			r.versionNode = pair.Value
		}
		if reason := known.field.Tag.Get("noeffect"); reason != "" && known.asksForMore(field) {
			d.notes.warn("`%s` has no effect: %s.", known.name, noEffectReasons[reason])
		}
	}
}

// decodeShortForm handles the structs that are not, or not always, written as a map of known keys.
func (d *decoder) decodeShortForm(node values.Node, target any, k key) (handled bool) {
	scalar := node.YAML.Kind == yaml.ScalarNode
	switch t := target.(type) {
	case *word:
		d.decodeScalar(node, reflect.ValueOf(&t.text).Elem(), k)
		return true
	case *setItem:
		t.templated = d.isTemplate
	case *subHelmfile:
		t.Path = node.YAML.Value
		return scalar
	case *entry:
		t.path = node.YAML.Value
		t.node = node
		if node.YAML.Kind == yaml.SequenceNode {
			t.problem = fmt.Errorf("%s: %s must be a path or a map, but it is a list; take out one dash", t.at, k.name)
			d.notes.warn("%v.", t.problem)
		} else if !scalar {
			var err error
			t.inline, err = node.Table(values.RefuseDuplicates)
			d.fail(err)
		}
		return true
	}
	return false
}

func adviseOnKey(name string, keys map[string]key) string {
	if _, topLevel := keys["templates"]; topLevel && (strings.HasPrefix(name, "x-") || strings.HasPrefix(name, ".")) {
		return "put anchors under `templates`"
	}
	return cmp.Or(formerKeys[name], didYouMean(name, slices.Sorted(maps.Keys(keys))))
}

// didYouMean names the nearest of choices.
func didYouMean(name string, choices []string) string {
	// The distance takes time in proportion to the product of the lengths.
	name = strings.ToLower(name[:min(len(name), 100)])
	nearest := ""
	least := -1
	for _, choice := range choices {
		if distance := levenshtein.ComputeDistance(name, strings.ToLower(choice)); least < 0 || distance < least {
			nearest = choice
			least = distance
		}
	}
	switch {
	case least < 0:
		return "none is defined"
	case least > max(2, len(name)/2):
		return fmt.Sprintf("the nearest known one is %q", nearest)
	}
	return fmt.Sprintf("did you mean %q?", nearest)
}
