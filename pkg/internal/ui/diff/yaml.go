package diff

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// yamlLines writes an object as YAML in which a change touches few lines: keys are sorted, and a text
// keeps its lines. The YAML libraries put a whole file on one line if it has a trailing space or an emoji.
func yamlLines(body map[string]any, stripCR bool) []string {
	w := yamlWriter{stripCR: stripCR}
	w.mapping("", "", body)
	return w.lines
}

type yamlWriter struct {
	lines   []string
	stripCR bool
}

// mapping starts its first line with first, which may hold a list's dash, and the others with indent.
func (w *yamlWriter) mapping(first, indent string, entries map[string]any) {
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		head := first + yamlString(key) + ":"
		first = indent
		if child, ok := entries[key].(map[string]any); ok && len(child) > 0 {
			w.lines = append(w.lines, head)
			w.mapping(indent+"  ", indent+"  ", child)
		} else if items, ok := entries[key].([]any); ok && len(items) > 0 {
			w.lines = append(w.lines, head)
			w.list(indent, indent, items)
		} else {
			w.scalar(head+" ", indent+"  ", entries[key])
		}
	}
}

func (w *yamlWriter) list(first, indent string, items []any) {
	for _, item := range items {
		if child, ok := item.(map[string]any); ok && len(child) > 0 {
			w.mapping(first+"- ", indent+"  ", child)
		} else if inner, ok := item.([]any); ok && len(inner) > 0 {
			w.list(first+"- ", indent+"  ", inner)
		} else {
			w.scalar(first+"- ", indent+"  ", item)
		}
		first = indent
	}
}

func (w *yamlWriter) scalar(head, indent string, value any) {
	text, isString := value.(string)
	if !isString {
		// What is left came from JSON, and is the same in YAML.
		encoded, _ := json.Marshal(value)
		w.lines = append(w.lines, head+string(encoded))
		return
	}
	if w.stripCR {
		text = strings.TrimSuffix(strings.ReplaceAll(text, "\r\n", "\n"), "\r")
	}
	if !strings.Contains(text, "\n") || strings.TrimSpace(text) == "" || strings.ContainsFunc(text, isInvisible) {
		w.lines = append(w.lines, head+yamlString(text))
		return
	}
	w.lines = append(w.lines, head+blockHeader(text))
	for line := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
		if line != "" {
			line = indent + line
		}
		w.lines = append(w.lines, line)
	}
}

// blockHeader says how a text begins and ends, where its lines cannot.
func blockHeader(text string) string {
	header := "|"
	if first := strings.TrimLeft(text, "\n")[0]; first == ' ' || first == '\t' {
		header += "2"
	}
	switch {
	case strings.HasSuffix(text, "\n\n"):
		return header + "+"
	case strings.HasSuffix(text, "\n"):
		return header
	}
	return header + "-"
}

// isInvisible reports whether a reviewer could miss r, or a terminal obey it.
func isInvisible(r rune) bool {
	// The zero-width joiner is part of many emoji.
	return r != '\n' && r != '\t' && r != '\u200d' && !unicode.IsGraphic(r)
}

// reservedWords need quotes to be strings, in any case.
var reservedWords = []string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"}

// isPlain is true of most strings that need no quotes, which spares them the encoder.
func isPlain(text string) bool {
	for i, c := range []byte(text) {
		isLetter := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
		if !isLetter && (i == 0 || !strings.Contains("0123456789 _./-,()'`\"=", string(c))) {
			return false
		}
	}
	return text != "" && !strings.HasSuffix(text, " ") &&
		!slices.ContainsFunc(reservedWords, func(word string) bool { return strings.EqualFold(word, text) })
}

// yamlString gives a string on one line, in quotes if it needs them.
func yamlString(text string) string {
	if isPlain(text) {
		return text
	}
	if text == "<<" || strings.Contains(text, "\n") || strings.ContainsFunc(text, isInvisible) {
		return strconv.Quote(text)
	}
	encoded, _ := yaml.Marshal(text) // A string always encodes.
	return strings.TrimSuffix(string(encoded), "\n")
}
