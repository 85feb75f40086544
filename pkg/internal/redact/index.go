package redact

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"
)

// A longer secret is indexed in pieces. That bounds the work at each place
// in a text, and still hides a secret that a message has cut short.
const (
	shortestPattern = 4
	longestPattern  = 64
)

// traits say where a pattern counts as a secret.
type traits uint8

const (
	// anywhere is set unless the pattern only counts as a word of its own.
	anywhere traits = 1 << iota
	// distinctive is set if the pattern is hidden even in names.
	distinctive
	// fromSource is set if the pattern is of a value from a secret source.
	fromSource
	// external is set if it is that, or of a credential from a variable that cannot be a name.
	external
	// ofDigest is set if the pattern is the start of a secret's digest, and so takes the hex digits after it along.
	ofDigest
	// inEveryRelease is set unless the pattern is an ordinary word, which only the release whose Secret has it hides.
	inEveryRelease
)

// query says which patterns to look for.
type query struct {
	required traits
	// leavesReadable, if set, picks the ordinary words that stay readable.
	leavesReadable func(word string) bool
}

func (q query) wants(pattern string, t traits) bool {
	return t&q.required == q.required && (t&inEveryRelease != 0 || q.leavesReadable == nil || !q.leavesReadable(pattern))
}

// span is a range of bytes in a text.
type span struct{ start, end int }

// index finds any number of patterns in time that depends on the text alone.
type index struct {
	patterns map[string]traits
	// lengths has, for the first bytes of each pattern, bit n-1 set if one of n bytes starts so.
	lengths map[[shortestPattern]byte]uint64
	// prefixes is set for the first two bytes of each pattern. Most positions in a text then need no lookup in lengths.
	prefixes *[256][256]bool
}

func newIndex() index {
	return index{patterns: map[string]traits{}, lengths: map[[shortestPattern]byte]uint64{}, prefixes: new([256][256]bool)}
}

func head(text string) (first [shortestPattern]byte) {
	copy(first[:], text)
	return first
}

func (x index) add(pattern string, t traits) {
	size := min(len(pattern), longestPattern)
	if size < shortestPattern {
		return
	}
	for start := 0; start < len(pattern); start += size {
		piece := pattern[min(start, len(pattern)-size):][:size]
		if strings.TrimSpace(piece) != "" {
			x.patterns[piece] |= t
			x.lengths[head(piece)] |= 1 << (size - 1)
			x.prefixes[piece[0]][piece[1]] = true
		}
	}
}

// find returns the places of the secrets that the query wants, plain or
// in base64. They are in order, and do not touch.
func (x index) find(text string, q query) []span {
	if len(x.patterns) == 0 {
		return nil
	}
	spans := append(x.findPlain(text, q), x.findFolded(text, q)...)
	for run := range base64Runs(text) {
		if x.encodesSecret(text[run.start:run.end], q, base64Layers) {
			spans = append(spans, run)
		}
	}
	return merge(spans)
}

// merge sorts spans, and makes one of those that touch.
func merge(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var merged []span
	for _, s := range spans {
		merged = join(merged, s)
	}
	return merged
}

func (x index) findPlain(text string, q query) []span {
	var spans []span
	for start := 0; start+shortestPattern <= len(text); start++ {
		if !x.prefixes[text[start]][text[start+1]] {
			continue
		}
		if size := x.longestAt(text, start, q); size > 0 {
			spans = join(spans, span{start, start + size})
		}
	}
	return spans
}

// findFolded finds the secrets in which YAML has turned a space into a line break and an indentation.
func (x index) findFolded(text string, q query) []span {
	if !strings.Contains(text, "\n ") {
		return nil
	}
	var unfolded strings.Builder
	// starts has the place of each line in the unfolded text, and shifts how much later it is in text.
	var starts, shifts []int
	shift := 0
	for line := range strings.Lines(text) {
		content := strings.TrimLeft(line, " ")
		shift += len(line) - len(content)
		starts = append(starts, unfolded.Len())
		shifts = append(shifts, shift)
		unfolded.WriteString(strings.ReplaceAll(content, "\n", " "))
	}
	original := func(at int) int {
		next, _ := slices.BinarySearch(starts, at+1)
		return at + shifts[next-1]
	}
	spans := x.findPlain(unfolded.String(), q)
	for i, s := range spans {
		spans[i] = span{original(s.start), original(s.end-1) + 1}
	}
	return spans
}

func (x index) longestAt(text string, start int, q query) int {
	for lengths := x.lengths[head(text[start:])]; lengths != 0; {
		size := bits.Len64(lengths)
		lengths &^= 1 << (size - 1)
		if start+size > len(text) {
			continue
		}
		t, found := x.patterns[text[start:start+size]]
		if found && q.wants(text[start:start+size], t) && (t&anywhere != 0 || isWholeWord(text, start, start+size)) {
			if t&ofDigest != 0 {
				return skip(text[:min(len(text), start+longestPattern)], start, isHex) - start
			}
			return size
		}
	}
	return 0
}

// join appends s, which starts no earlier than the last span, or makes one of the two.
func join(spans []span, s span) []span {
	if last := len(spans) - 1; last >= 0 && s.start <= spans[last].end {
		spans[last].end = max(spans[last].end, s.end)
		return spans
	}
	return append(spans, s)
}

// isWholeWord reports whether text[start:end] is no part of a longer run of letters, or of digits.
func isWholeWord(text string, start, end int) bool {
	afterEscape := start >= 2 && text[start-2] == '\\'
	opens := start == 0 || afterEscape || !sameClass(text[start-1], text[start])
	return opens && (end == len(text) || !sameClass(text[end-1], text[end]))
}

func sameClass(a, b byte) bool { return isLetter(a) && isLetter(b) || isDigit(a) && isDigit(b) }

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
