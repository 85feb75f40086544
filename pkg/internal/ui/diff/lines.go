package diff

import (
	"slices"
	"strings"

	"github.com/aryann/difflib"
	helmdiff "github.com/databus23/helm-diff/v3/diff"
	helmmanifest "github.com/databus23/helm-diff/v3/manifest"
)

// largestTable bounds the table that helm-diff fills: a number for each pair of an old and a new line.
const largestTable = 1 << 20

// line is a line of either text, or of both.
type line = difflib.DiffRecord

// diffLines compares two texts with helm-diff. Large ones are compared piece by piece, so that memory grows only with their size.
func diffLines(before, after []string) ([]line, error) {
	var lines []line
	for _, p := range splitForDiff(piece{before, after}) {
		compared, err := diffPiece(p)
		if err != nil {
			return nil, err
		}
		lines = append(lines, compared...)
	}
	return lines, nil
}

func diffPiece(p piece) ([]line, error) {
	if slices.Equal(p.before, p.after) {
		return appendLines(nil, difflib.Common, p.before), nil
	}
	if len(p.before) == 0 || len(p.after) == 0 {
		return appendLines(appendLines(nil, difflib.LeftOnly, p.before), difflib.RightOnly, p.after), nil
	}
	// Filling the index here keeps input away from helm-diff's parser, which ends the process on bad YAML.
	index := func(lines []string) map[string]*helmmanifest.MappingResult {
		return map[string]*helmmanifest.MappingResult{"": {Content: strings.Join(lines, "\n")}}
	}
	// The lines are masked already.
	result, err := helmdiff.ManifestReport(index(p.before), index(p.after), &helmdiff.Options{ShowSecrets: true})
	if err != nil {
		return nil, err
	}
	if len(result.Entries) == 0 {
		return appendLines(nil, difflib.Common, p.before), nil
	}
	return result.Entries[0].Diffs, nil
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
