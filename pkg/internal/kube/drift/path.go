package drift

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// path is what is left of a rule's path at some place in an object. It is empty at the field that the rule names.
type path []step

// step is a key, an index or "*". With a field, it selects the list items whose field equals text.
type step struct{ field, text string }

// nextStep matches .key, ["key"], ['key'], [field=value], [0] or [*].
var nextStep = regexp.MustCompile(`^(?:\.((?:[^.\[\]\\\s]|\\\.)+)|\.?\[(?:"([^"]+)"|'([^']+)'|(\w+)=([^\]]+)|(\d+|\*))\])`)

func parsePath(text string) (path, error) {
	var parsed path
	for rest := "." + strings.TrimPrefix(text, "."); text != "" && rest != ""; {
		match := nextStep.FindStringSubmatch(rest)
		if match == nil || strings.HasPrefix(text, "/") || strings.HasPrefix(text, "$") || hasPartialWildcard(match[1]) {
			return nil, fmt.Errorf(`%q is not a path such as spec.replicas, spec.containers[*].image or metadata.labels["example.com/tier"]`, text)
		}
		key := strings.ReplaceAll(match[1], `\.`, ".")
		parsed = append(parsed, step{field: match[4], text: cmp.Or(key, match[2], match[3], strings.Trim(match[5], `"'`), match[6])})
		rest = rest[len(match[0]):]
	}
	return parsed, nil
}

func hasPartialWildcard(key string) bool { return key != "*" && strings.Contains(key, "*") }

// followKey returns the rest of each path that leads into a mapping's key.
// A key with dots, such as app.properties, may also be written without quotes.
func followKey(paths []path, key string) []path {
	var rests []path
	for _, p := range paths {
		joined := ""
		for i, s := range p {
			joined += s.text
			if s.field == "" && (joined == key || joined == "*") {
				rests = append(rests, p[i+1:])
			}
			joined += "."
			if !strings.HasPrefix(key, joined) {
				break
			}
		}
	}
	return rests
}

// followItem returns the rest of each path that leads into a list's item.
func followItem(paths []path, index int, item any) []path {
	var rests []path
	for _, p := range paths {
		if len(p) > 0 && p[0].selects(index, item) {
			rests = append(rests, p[1:])
		}
	}
	return rests
}

func (s step) selects(index int, item any) bool {
	if s.field != "" {
		return fmt.Sprint(fieldOf(item, s.field)) == s.text
	}
	return s.text == "*" || s.text == strconv.Itoa(index)
}
