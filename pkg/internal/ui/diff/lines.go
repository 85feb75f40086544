package diff

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aryann/difflib"
	helmdiff "github.com/databus23/helm-diff/v3/diff"
	helmmanifest "github.com/databus23/helm-diff/v3/manifest"
	"github.com/sergi/go-diff/diffmatchpatch"
)

// largestTable bounds the table that helm-diff fills: a number for each pair of an old and a new line.
const largestTable = 1 << 20

// line is a line of either text, or of both.
type line = difflib.DiffRecord

func diffLines(before, after []string) ([]line, error) {
	if size := len(before) * len(after); size == 0 || size > largestTable {
		return diffInLinearSpace(before, after), nil
	}
	// Filling the index here keeps input away from helm-diff's parser, which ends the process on bad YAML.
	index := func(lines []string) map[string]*helmmanifest.MappingResult {
		return map[string]*helmmanifest.MappingResult{"": {Content: strings.Join(lines, "\n")}}
	}
	// The lines are masked already.
	result, err := helmdiff.ManifestReport(index(before), index(after), &helmdiff.Options{ShowSecrets: true})
	if err != nil {
		return nil, err
	}
	if len(result.Entries) == 0 {
		return appendLines(nil, difflib.Common, before), nil
	}
	return result.Entries[0].Diffs, nil
}

// diffInLinearSpace gives up on the shortest diff after a second, and then returns a longer one.
func diffInLinearSpace(before, after []string) []line {
	symbols := sharedSymbols(before, after)
	oldText, oldPlaces := spell(before, symbols)
	newText, newPlaces := spell(after, symbols)
	var lines []line
	oldDone, newDone := 0, 0
	for _, edit := range diffmatchpatch.New().DiffMainRunes(oldText, newText, false) {
		count := utf8.RuneCountInString(edit.Text)
		if edit.Type == diffmatchpatch.DiffEqual {
			for i := range count {
				lines = appendLines(lines, difflib.LeftOnly, before[oldDone:oldPlaces[i]])
				lines = appendLines(lines, difflib.RightOnly, after[newDone:newPlaces[i]])
				lines = append(lines, line{Payload: before[oldPlaces[i]], Delta: difflib.Common})
				oldDone, newDone = oldPlaces[i]+1, newPlaces[i]+1
			}
		}
		if edit.Type != diffmatchpatch.DiffInsert {
			oldPlaces = oldPlaces[count:]
		}
		if edit.Type != diffmatchpatch.DiffDelete {
			newPlaces = newPlaces[count:]
		}
	}
	lines = appendLines(lines, difflib.LeftOnly, before[oldDone:])
	return appendLines(lines, difflib.RightOnly, after[newDone:])
}

// sharedSymbols gives a character to each line that both texts have, as the library compares characters.
// No other line can match, and leaving those out makes a fully changed text the cheapest case.
func sharedSymbols(before, after []string) map[string]rune {
	// Characters from here on are all valid: the surrogates lie below.
	const first = 0xE000
	old := make(map[string]bool, len(before))
	for _, text := range before {
		old[text] = true
	}
	symbols := map[string]rune{}
	next := rune(first)
	for _, text := range after {
		if old[text] && symbols[text] == 0 && next <= unicode.MaxRune {
			symbols[text] = next
			next++
		}
	}
	return symbols
}

// spell returns the symbols of the lines that have one, and where those lines are.
func spell(lines []string, symbols map[string]rune) (text []rune, places []int) {
	for i, content := range lines {
		if symbol, shared := symbols[content]; shared {
			text, places = append(text, symbol), append(places, i)
		}
	}
	return text, places
}

func appendLines(lines []line, delta difflib.DeltaType, texts []string) []line {
	for _, text := range texts {
		lines = append(lines, line{Payload: text, Delta: delta})
	}
	return lines
}

func isChanged(l line) bool { return l.Delta != difflib.Common }

// writeLines prints the changed lines with context lines around them; a negative context prints all.
func writeLines(to *strings.Builder, lines []line, context int) {
	if context < 0 || context > len(lines) {
		context = len(lines)
	}
	shown := make([]bool, len(lines))
	marked := 0
	for i, l := range lines {
		if isChanged(l) {
			for marked = max(marked, i-context); marked < min(i+context+1, len(lines)); marked++ {
				shown[marked] = true
			}
		}
	}
	for i, l := range lines {
		switch {
		case shown[i]:
			to.WriteString(l.Delta.String() + " " + l.Payload + "\n")
		case i == 0 || shown[i-1]:
			to.WriteString("...\n")
		}
	}
}
