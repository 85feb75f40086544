package render

import (
	"crypto/rand"
	"strconv"
	"strings"
	"unicode"
)

// sortKnowing gives what helm.sort gives, without parsing the documents that a stored manifest has word for word.
// Those are known to be valid and to be no hooks, so the sorter gets only their kinds. Parsing is a third of a render.
func sortKnowing(helm library, files map[string]string, stored string) (sorted, error) {
	if stored == "" {
		return helm.sort(files)
	}
	s := standIns{known: map[string]bool{}, texts: map[string]string{}, token: " #" + rand.Text()}
	for document := range splitDocuments(stored) {
		if rest, ok := strings.CutPrefix(document, "# Source: "); ok {
			_, text, _ := strings.Cut(rest, "\n")
			s.known[strings.TrimSpace(text)] = true
		}
	}
	reduced := make(map[string]string, len(files))
	for name, content := range files {
		reduced[name] = s.replace(content)
	}
	result, err := helm.sort(reduced)
	result.manifest = s.restore(result.manifest, len(stored))
	return result, err
}

// standIns swaps known documents for single lines, and back.
type standIns struct {
	known map[string]bool
	// texts holds the document that each line stands for.
	texts map[string]string
	// token keeps the lines apart from any that a chart prints.
	token string
}

// replace returns a file as it is unless all its documents are known.
func (s standIns) replace(content string) string {
	var reduced strings.Builder
	for document := range splitDocuments(content) {
		text := strings.TrimRightFunc(document, unicode.IsSpace)
		if !s.known[text] || strings.Contains(text, "helm.sh/hook") {
			return content
		}
		kind, ok := kindLine(text)
		if !ok {
			return content
		}
		line := kind + s.token + strconv.Itoa(len(s.texts))
		s.texts[line] = text
		// What follows the text stays, for the sorter to trim or keep.
		reduced.WriteString("---\n" + line + document[len(text):])
	}
	return reduced.String()
}

func (s standIns) restore(stream string, size int) string {
	var restored strings.Builder
	restored.Grow(size)
	for line := range strings.Lines(stream) {
		standIn := strings.TrimRightFunc(line, unicode.IsSpace)
		if text, ok := s.texts[standIn]; ok {
			restored.WriteString(text)
			line = line[len(standIn):]
		}
		restored.WriteString(line)
	}
	return restored.String()
}

// kindLine finds the one line that gives a document's kind as a plain word.
func kindLine(text string) (line string, ok bool) {
	rest, first := strings.CutPrefix(text, "kind: ")
	if !first {
		if _, rest, ok = strings.Cut(text, "\nkind: "); !ok {
			return "", false
		}
	}
	kind, _, _ := strings.Cut(rest, "\n")
	kind = strings.TrimSpace(kind)
	isWord := kind != "" && !strings.ContainsFunc(kind, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return "kind: " + kind, isWord && !strings.Contains(rest, "\nkind:")
}
