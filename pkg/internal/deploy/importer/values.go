package importer

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/helmright/helmright/pkg/internal/helmfile/generate"
)

// values is one way to write a release's values into a release file.
type values struct {
	// text is the values file, or nil.
	text []byte
	set  []generate.Set
	// typed is what the chart then gets.
	typed map[string]any
}

// firstWithExponent is the least floating-point number that a template prints as 1e+06 does.
const firstWithExponent = 1e6

var secretReference = regexp.MustCompile(`ref\+[a-z0-9]+://`)

// spell lists the ways to write stored values, the plainest first. A record does not tell the integers that --set
// gave from the floating-point numbers of a values file, and a template does: it may print them differently.
func spell(stored map[string]any) ([]values, error) {
	if len(stored) == 0 {
		return []values{{typed: map[string]any{}}}, nil
	}
	text, err := valuesFile(stored)
	if err != nil {
		return nil, errors.New("its values cannot be written as YAML")
	}
	if secretReference.Match(text) {
		return nil, errors.New("a value has the form ref+...://, which a release file would take for a secret reference")
	}
	var spellings []values
	for _, least := range []float64{math.Inf(1), firstWithExponent, 0} {
		spelling := values{text: text}
		// The decoder's message is left out: it may quote a value.
		if yaml.Unmarshal(text, &spelling.typed) != nil {
			return nil, errors.New("its values cannot be written as YAML")
		}
		spelling.setIntegers(spelling.typed, "", least)
		if len(spellings) == 0 || len(spelling.set) > len(spellings[len(spellings)-1].set) {
			spellings = append(spellings, spelling)
		}
	}
	return spellings, nil
}

// valuesFile falls back on JSON, which is YAML too, for what the encoder does not write faithfully, such as the key "<<".
func valuesFile(stored map[string]any) ([]byte, error) {
	var reread map[string]any
	if text, err := yaml.Marshal(stored); err == nil && yaml.Unmarshal(text, &reread) == nil && reflect.DeepEqual(stored, reread) {
		return text, nil
	}
	text, err := json.MarshalIndent(stored, "", "  ")
	return append(text, '\n'), err
}

var setEscaper = strings.NewReplacer(`\`, `\\`, ".", `\.`, ",", `\,`, "[", `\[`, "=", `\=`)

// setIntegers makes integers of the whole numbers in a tree that are at least as large as least.
func (v *values) setIntegers(tree any, path string, least float64) any {
	switch tree := tree.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(tree)) {
			tree[key] = v.setIntegers(tree[key], path+"."+setEscaper.Replace(key), least)
		}
	case []any:
		for i, item := range tree {
			tree[i] = v.setIntegers(item, fmt.Sprintf("%s[%d]", path, i), least)
		}
	case float64:
		if size := math.Abs(tree); tree == math.Trunc(tree) && size >= least && size < math.MaxInt64 {
			v.set = append(v.set, generate.Set{Name: path[1:], Value: int64(tree)})
			return int64(tree)
		}
	}
	return tree
}
