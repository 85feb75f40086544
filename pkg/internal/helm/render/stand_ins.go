package render

import (
	"crypto/rand"
	"strconv"
	"strings"
	"unicode"

	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/releaseutil"
	"sigs.k8s.io/yaml"
)

// sortKnowing gives what helm.sort gives, in less time. The sorter gets a single line in place of each document that is
// valid and is no hook, as its regular expression is slow to split text. A document that a stored manifest has word for word
// is known to be such, and is not parsed either. That saves a run with no change on large charts about a tenth of its CPU time.
func sortKnowing(helm library, files map[string]string, stored string) (sorted, error) {
	s := standIns{known: map[string]bool{}, texts: map[string]string{}, token: " #" + rand.Text()}
	for document := range splitDocuments(stored) {
		if rest, ok := strings.CutPrefix(document, "# Source: "); ok {
			_, text, _ := strings.Cut(rest, "\n")
			s.known[strings.TrimSpace(text)] = true
		}
	}
	reduced := make(map[string]string, len(files))
	size := 0
	for name, content := range files {
		reduced[name] = s.replace(content)
		size += len(content)
	}
	result, err := helm.sort(reduced)
	result.manifest = s.restore(result.manifest, size)
	return result, err
}

// standIns swaps documents for single lines, and back.
type standIns struct {
	known map[string]bool
	// texts holds the document that each line stands for.
	texts map[string]string
	// token keeps the lines apart from any that a chart prints.
	token string
}

// replace returns a file as it is unless a line can stand in for each of its documents.
func (s standIns) replace(content string) string {
	if hasDoubleSeparator(content) {
		return content
	}
	var reduced strings.Builder
	for document := range splitDocuments(content) {
		text := strings.TrimRightFunc(document, unicode.IsSpace)
		kind, ok := kindLine(text)
		if !ok || strings.Contains(text, release.HookAnnotation) || !s.known[text] && !isPlainObject(text, kind) {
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

// hasDoubleSeparator reports whether a --- follows another with only white space between. Helm 3 leaves the second in the document.
func hasDoubleSeparator(content string) bool {
	for {
		_, rest, found := strings.Cut(content, "---")
		if !found {
			return false
		}
		content = strings.TrimLeftFunc(rest, unicode.IsSpace)
		if strings.HasPrefix(content, "---") {
			return true
		}
	}
}

// isPlainObject parses a document as the sorter does, and reports whether it is no hook and has the kind of that line.
func isPlainObject(text, kindLine string) bool {
	var head releaseutil.SimpleHead
	if yaml.Unmarshal([]byte(text), &head) != nil || "kind: "+head.Kind != kindLine {
		return false
	}
	if head.Metadata == nil {
		return true
	}
	_, isHook := head.Metadata.Annotations[release.HookAnnotation]
	return !isHook
}

// kindLine finds the one line that gives a document's kind as a plain word.
func kindLine(text string) (line string, ok bool) {
	rest, first := strings.CutPrefix(text, "kind: ")
	if !first {
		_, rest, ok = strings.Cut(text, "\nkind: ")
		if !ok {
			return "", false
		}
	}
	kind, _, _ := strings.Cut(rest, "\n")
	kind = strings.TrimSpace(kind)
	isWord := kind != "" && !strings.ContainsFunc(kind, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return "kind: " + kind, isWord && !strings.Contains(rest, "\nkind:")
}
