package redact

import (
	"encoding/base64"
	"iter"
	"strings"
)

const (
	// base64Layers is how often a text is decoded: a registry login in a Secret is encoded twice.
	base64Layers = 2
	// shortestRun is the length of the shortest pattern in base64.
	shortestRun = (shortestPattern*8 + 5) / 6
	// wrappedLine is the least width at which tools wrap base64.
	wrappedLine = 60
)

// base64Runs yields the stretches of text that could be base64, in either alphabet.
func base64Runs(text string) iter.Seq[span] {
	return func(yield func(span) bool) {
		for start := 0; start < len(text); {
			end := endOfRun(text, start)
			if end-start >= shortestRun && !yield(span{start, skip(text, end, isPadding)}) {
				return
			}
			start = end + 1
		}
	}
}

// endOfRun follows a run over the line breaks of wrapped base64.
func endOfRun(text string, start int) int {
	for {
		end := skip(text, start, isBase64)
		if end-start < wrappedLine || end == len(text) || text[end] != '\n' && text[end] != '\r' {
			return end
		}
		start = skip(text, end, isSpace)
		if start == len(text) || !isBase64(text[start]) {
			return end
		}
	}
}

func skip(text string, at int, matches func(byte) bool) int {
	for at < len(text) && matches(text[at]) {
		at++
	}
	return at
}

func isBase64(c byte) bool {
	return isLetter(c) || isDigit(c) || c == '+' || c == '/' || c == '-' || c == '_'
}

func isPadding(c byte) bool { return c == '=' }

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\n' }

var toRawStandard = strings.NewReplacer("-", "+", "_", "/", "=", "", " ", "", "\t", "", "\r", "", "\n", "")

// encodesSecret decodes run from each of its first four characters, as other text may lead into it.
func (x index) encodesSecret(run string, q query, layers int) bool {
	run = toRawStandard.Replace(run)
	for shift := 0; shift < 4 && len(run)-shift >= shortestRun; shift++ {
		// The only error left is a stray last character, and all before it is returned.
		data, _ := base64.RawStdEncoding.DecodeString(run[shift:])
		if x.holdsSecret(string(data), q, layers-1) {
			return true
		}
	}
	return false
}

func (x index) holdsSecret(text string, q query, layers int) bool {
	if len(x.findPlain(text, q)) > 0 {
		return true
	}
	if layers == 0 {
		return false
	}
	for run := range base64Runs(text) {
		if x.encodesSecret(text[run.start:run.end], q, layers) {
			return true
		}
	}
	return false
}
