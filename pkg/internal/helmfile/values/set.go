package values

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// maxIndex is Helm's limit on an index in a path.
const maxIndex = 65536

var (
	pathSegment  = regexp.MustCompile(`(?:\\.|[^.])+`)
	indexedKey   = regexp.MustCompile(`^(.+)\[(\d+)\]$`)
	plainInteger = regexp.MustCompile(`^(0|[-+1-9]\d*)$`)
	// quotedAssignment is one key=value whose value may hold commas between quotes.
	quotedAssignment = regexp.MustCompile(`(?:[^,=]+=(?:"[^"]*"|'[^']*')|[^,])+`)
)

// SplitPath cuts a path at its dots, except those after a backslash.
func SplitPath(path string) []string {
	keys := pathSegment.FindAllString(path, -1)
	for i, key := range keys {
		keys[i] = strings.ReplaceAll(key, `\.`, ".")
	}
	return keys
}

// ParseStateSet reads the argument of --state-values-set, or with asText of --state-values-set-string.
func ParseStateSet(argument string, asText bool) (map[string]any, error) {
	table := map[string]any{}
	for i, assignment := range quotedAssignment.FindAllString(argument, -1) {
		path, text, ok := strings.Cut(assignment, "=")
		keys := SplitPath(path)
		if !ok || len(keys) == 0 {
			return nil, fmt.Errorf("item %d is not key=value; commas separate items", i+1)
		}
		var value any = text
		if !asText {
			value = typed(text)
		}
		nested, err := nest(keys, value)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		table = ByIndex.Merge(table, nested)
	}
	return table, nil
}

// typed converts only what cannot be meant as text: 1.5 and 007 stay as they are.
func typed(text string) any {
	switch strings.ToLower(text) {
	case "true":
		return true
	case "false":
		return false
	case "null":
		return nil
	}
	if number, err := strconv.Atoi(text); err == nil && plainInteger.MatchString(text) {
		return number
	}
	return text
}

// nest builds the table that holds value at keys, each of which may end in indexes.
func nest(keys []string, value any) (table map[string]any, err error) {
	for i := len(keys) - 1; i >= 0; i-- {
		key := keys[i]
		for match := indexedKey.FindStringSubmatch(key); match != nil; match = indexedKey.FindStringSubmatch(key) {
			index, err := strconv.Atoi(match[2])
			if err != nil || index > maxIndex {
				return nil, errors.New("an index may be 65536 at most")
			}
			key = match[1]
			value = append(make([]any, index), value)
		}
		table = map[string]any{key: value}
		value = table
	}
	return table, nil
}
