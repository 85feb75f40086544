package redact

import (
	"encoding/json"
	"html"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

const (
	// shortWord is the length under which a run of letters or of digits turns up by chance.
	shortWord = 6
	// shortLine is the length under which a line of a Secret's file says nothing about it.
	shortLine = 8
	// longName is the length from which a value is no ordinary name, whatever it is made of.
	longName = 16
	// lowerCaseName is what ordinary names are made of.
	lowerCaseName = "abcdefghijklmnopqrstuvwxyz-_."
)

// parts returns the texts to look for: the value and, as it may be indented anew, each of its lines.
func (s secret) parts() []string {
	whole := strings.TrimSpace(s.text)
	if s.tooCommon(whole) {
		return nil
	}
	parts := []string{whole}
	if !strings.Contains(whole, "\n") {
		return parts
	}
	for line := range strings.Lines(whole) {
		line = strings.TrimSpace(line)
		if !s.tooCommon(line) && strings.ContainsFunc(line, isAlphanumeric) && (s.sourced || len(line) >= shortLine) {
			parts = append(parts, line)
		}
	}
	return parts
}

func (s secret) tooCommon(text string) bool {
	return len(text) < shortestPattern || isBoolean(text) || !s.sourced && isShortWord(text)
}

func (s secret) traitsOf(part string) traits {
	if isShortWord(part) {
		return 0
	}
	if s.sourced && !isOrdinary(part) {
		return anywhere | distinctive
	}
	return anywhere
}

// isOrdinary reports whether text could well be a name, such as "postgres".
func isOrdinary(text string) bool {
	return len(text) < longName && consistsOf(text, lowerCaseName)
}

func isShortWord(text string) bool {
	notLetter := func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) }
	return len(text) < shortWord && (consistsOf(text, "0123456789") || !strings.ContainsFunc(text, notLetter))
}

func consistsOf(text, alphabet string) bool { return strings.Trim(text, alphabet) == "" }

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// spellings returns text as it reads inside a URL, HTML, YAML's single quotes, and up to two layers
// of JSON or Go quotes: the API server quotes the JSON patch that it refuses.
func spellings(text string) []string {
	all := []string{text}
	if !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII || !isAlphanumeric(r) }) {
		return all
	}
	all = append(all, url.QueryEscape(text), url.PathEscape(text), strings.ReplaceAll(text, "'", "''"),
		html.EscapeString(text), url.User(text).String())
	// Helm's --set drops backslashes, and unquoted YAML ends at a comment.
	beforeComment, _, _ := strings.Cut(text, " #")
	for _, mangled := range []string{strings.ReplaceAll(text, `\`, ""), beforeComment} {
		if len(mangled) >= shortLine {
			all = append(all, mangled)
		}
	}
	for _, once := range quotings(text) {
		all = append(append(all, once), quotings(once)...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func quotings(text string) []string {
	needsEscape := func(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`"\<>&`, r) }
	if !strings.ContainsFunc(text, needsEscape) {
		return nil
	}
	quoted := []string{strconv.Quote(text), quoteJSON(text, false), quoteJSON(text, true)}
	for i, q := range quoted {
		quoted[i] = q[1 : len(q)-1]
	}
	return slices.Compact(quoted)
}

func quoteJSON(text string, escapeHTML bool) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(escapeHTML)
	_ = encoder.Encode(text) // A string always encodes.
	return strings.TrimSuffix(quoted.String(), "\n")
}
