package diff

import (
	"math"
	"slices"
)

// piece is a part of the old text, and the part of the new text that it is compared with.
type piece struct{ before, after []string }

// anchor is a line that both texts have, by its index in each.
type anchor struct{ before, after int }

// splitForDiff cuts two texts into pieces that each fit in largestTable. As patience diff does, it cuts at rare lines that both have.
func splitForDiff(p piece) []piece {
	if len(p.before)*len(p.after) <= largestTable || slices.Equal(p.before, p.after) {
		return []piece{p}
	}
	candidates, shareLines := rareLines(p)
	if !shareLines {
		return []piece{{before: p.before}, {after: p.after}}
	}
	if len(candidates) == 0 {
		oldHalf, newHalf := len(p.before)/2, len(p.after)/2
		first := splitForDiff(piece{p.before[:oldHalf], p.after[:newHalf]})
		return append(first, splitForDiff(piece{p.before[oldHalf:], p.after[newHalf:]})...)
	}
	var pieces []piece
	var next anchor
	for _, a := range longestInOrder(candidates) {
		pieces = append(pieces, splitForDiff(piece{p.before[next.before:a.before], p.after[next.after:a.after]})...)
		common := p.before[a.before : a.before+1]
		pieces = append(pieces, piece{common, common})
		next = anchor{a.before + 1, a.after + 1}
	}
	return append(pieces, splitForDiff(piece{p.before[next.before:], p.after[next.after:]})...)
}

// rareLines pairs the rarest of the lines that occur equally often in both texts, in the order of the old text.
func rareLines(p piece) (candidates []anchor, shareLines bool) {
	oldCounts := map[string]int{}
	for _, text := range p.before {
		oldCounts[text]++
	}
	newIndexes := map[string][]int{}
	for i, text := range p.after {
		if oldCounts[text] > 0 {
			newIndexes[text] = append(newIndexes[text], i)
		}
	}
	rarest := math.MaxInt
	for text, indexes := range newIndexes {
		if len(indexes) == oldCounts[text] {
			rarest = min(rarest, len(indexes))
		}
	}
	paired := map[string]int{}
	for i, text := range p.before {
		if oldCounts[text] == rarest && len(newIndexes[text]) == rarest {
			candidates = append(candidates, anchor{i, newIndexes[text][paired[text]]})
			paired[text]++
		}
	}
	return candidates, len(newIndexes) > 0
}

// longestInOrder returns the longest subsequence of candidates that is also in the order of the new text.
func longestInOrder(candidates []anchor) []anchor {
	// ends[n] is the lowest index in the new text at which a subsequence of n+1 candidates ends.
	var ends []int
	positions := make([]int, len(candidates))
	for i, c := range candidates {
		n, _ := slices.BinarySearch(ends, c.after)
		if n == len(ends) {
			ends = append(ends, 0)
		}
		ends[n] = c.after
		positions[i] = n
	}
	longest := make([]anchor, len(ends))
	wanted := len(ends) - 1
	for i, c := range slices.Backward(candidates) {
		if positions[i] == wanted {
			longest[wanted] = c
			wanted--
		}
	}
	return longest
}
