package charts

import (
	"strings"

	"gopkg.in/yaml.v3"
)

// scanIndex reads an index line by line, where a YAML parser would take seconds and
// hundreds of megabytes for a large one. It knows the block style that Helm and
// repository servers write. At anything else ok is false, and parseIndex must be used.
func scanIndex(index string) (entries []entry, ok bool) {
	// YAML has more ways to end a line than a line feed.
	if strings.Count(index, "\r") != strings.Count(index, "\r\n") ||
		strings.Contains(index, "\u0085") || strings.Contains(index, "\u2028") || strings.Contains(index, "\u2029") {
		return nil, false
	}
	s := indexScanner{chartIndent: -1}
	for line := range strings.Lines(index) {
		text := strings.TrimLeft(line, " ")
		indent := len(line) - len(text)
		if text = strings.TrimRight(text, " \r\n"); text == "" || text[0] == '#' {
			continue
		}
		if !s.line(indent, text) {
			return nil, false
		}
	}
	return s.entries, s.chartIndent > 0
}

type indexScanner struct {
	entries []entry
	// hasKey is set once a top-level key was seen in the first column.
	hasKey, inEntries bool
	// The columns of the charts' names and of the dash before each version; -1 until known.
	chartIndent, itemIndent int
	chart                   string
	// key is the version's key that the lines now belong to.
	key string
	// urlIndent is the column of the dashes under urls; 0 until known.
	urlIndent int
}

func (s *indexScanner) line(indent int, text string) bool {
	if indent == 0 {
		s.hasKey, s.inEntries = text != "---", text == "entries:"
		// A second document is not part of the index.
		return text != "---" || s.chartIndent < 0
	}
	if !s.inEntries {
		return s.hasKey
	}
	if s.chartIndent < 0 {
		s.chartIndent = indent
	}
	first, isItem := strings.CutPrefix(text, "- ")
	switch {
	case indent == s.chartIndent && !isItem:
		return s.startChart(text)
	case s.chart == "":
		return false
	case isItem && (s.itemIndent < 0 || indent == s.itemIndent):
		s.itemIndent, s.entries = indent, append(s.entries, entry{Chart: s.chart})
		return s.field(first)
	case s.itemIndent < 0 || indent < s.itemIndent+2:
		return false
	case indent == s.itemIndent+2 && !isItem:
		return s.field(text)
	}
	return s.nested(indent, first, isItem)
}

func (s *indexScanner) startChart(text string) bool {
	name, ok := strings.CutSuffix(strings.TrimSuffix(text, " []"), ":")
	s.itemIndent = -1
	return ok && scanScalar(name, &s.chart)
}

func (s *indexScanner) field(text string) bool {
	key, value, ok := strings.Cut(text, ":")
	if !ok || !isPlain(key) || value != "" && value[0] != ' ' {
		return false
	}
	s.key, s.urlIndent, value = key, 0, strings.TrimLeft(value, " ")
	current := &s.entries[len(s.entries)-1]
	switch key {
	case "version":
		return scanScalar(value, &current.Version)
	case "digest":
		return scanScalar(value, &current.Digest)
	case "urls":
		return value == "" || value == "[]"
	}
	return true
}

// nested takes a line within the value of a version's key.
func (s *indexScanner) nested(indent int, text string, isItem bool) bool {
	current := &s.entries[len(s.entries)-1]
	if s.key == "urls" {
		if s.urlIndent == 0 {
			s.urlIndent = indent
		}
		// A line that is indented further continues the URL before it.
		return isItem && indent == s.urlIndent && (current.URL != "" || scanScalar(text, &current.URL) && current.URL != "")
	}
	return s.key != "version" && s.key != "digest"
}

func scanScalar(text string, value *string) bool {
	if isPlain(text) && !strings.EqualFold(text, "null") {
		*value = text
		return true
	}
	*value = ""
	return yaml.Unmarshal([]byte(text), value) == nil
}

// isPlain tells whether YAML takes text as it stands.
func isPlain(text string) bool {
	if text == "" || strings.ContainsAny(text, " \t") {
		return false
	}
	first := text[0]
	return first >= '0' && first <= '9' || first >= 'a' && first <= 'z' || first >= 'A' && first <= 'Z'
}
