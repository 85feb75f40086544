package ui

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const (
	cutNote        = "\n... cut to fit a comment; the job's log has all of it\n"
	leftOutNote    = "\n_Sections left out to fit a comment: %d. The job's log has all of them._\n"
	leftOutObjects = "... objects left out to fit a comment: %d; the job's log has all of them\n"
	// countDigits is the room for the number in such a note.
	countDigits = 8
	// smallestPart is the least of a part that is worth showing.
	smallestPart = 400
)

// block is a fenced text that can be folded away.
type block struct {
	// summary is escaped already.
	summary  string
	language string
	// parts are cut each by itself, and the last are left out if need be. Each ends in a line break.
	parts []string
	open  bool
}

func onePart(text string) []string { return []string{strings.TrimRight(text, "\n") + "\n"} }

var backticks = regexp.MustCompile("`+")

func (b block) size() (size int) {
	for _, part := range b.parts {
		size += len(part)
	}
	return size
}

// frame gives what stands before and after the parts.
func (b block) frame() (head, tail string) {
	if len(b.parts) == 0 {
		return "\n" + b.summary + "\n", ""
	}
	// No line of a part can close a fence that is longer than any run of backticks in it.
	fence := "```"
	for _, part := range b.parts {
		for _, run := range backticks.FindAllString(part, -1) {
			if len(run) >= len(fence) {
				fence = run + "`"
			}
		}
	}
	tag := "<details>"
	if b.open {
		tag = "<details open>"
	}
	return fmt.Sprintf("\n%s<summary>%s</summary>\n\n%s%s\n", tag, b.summary, fence, b.language), fence + "\n\n</details>\n"
}

// body joins the parts in at most room bytes, so that one huge object does not crowd out the others.
func (b block) body(room int) string {
	if b.size() <= room {
		return strings.Join(b.parts, "")
	}
	room -= len(leftOutObjects) + countDigits
	var sizes []int
	needed := 0
	for _, part := range b.parts {
		needed += min(len(part), smallestPart)
		if needed > room && len(sizes) > 0 {
			break
		}
		sizes = append(sizes, len(part))
	}
	limit := fairShare(sizes, room)
	var text strings.Builder
	for _, part := range b.parts[:len(sizes)] {
		text.WriteString(cut(part, limit))
	}
	if left := len(b.parts) - len(sizes); left > 0 {
		fmt.Fprintf(&text, leftOutObjects, left)
	}
	return text.String()
}

func cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	text = strings.ToValidUTF8(text[:max(limit-len(cutNote), 0)], "")
	if end := strings.LastIndexByte(text, '\n'); end > len(text)/2 {
		text = text[:end]
	}
	return text + cutNote
}

// fitBlocks renders blocks in at most room bytes. The earlier ones are kept if not all can be,
// and only the longest are cut, so that one huge diff does not crowd out the others.
func fitBlocks(blocks []block, room int) string {
	room -= len(leftOutNote) + countDigits
	var kept []block
	var sizes []int
	needed := 0
	for _, b := range blocks {
		head, tail := b.frame()
		frame, least := len(head)+len(tail), min(b.size(), smallestPart)
		if needed+frame+least <= room {
			kept, sizes, room, needed = append(kept, b), append(sizes, b.size()), room-frame, needed+least
		}
	}
	limit := fairShare(sizes, room)
	var text strings.Builder
	for _, b := range kept {
		head, tail := b.frame()
		text.WriteString(head + b.body(limit) + tail)
	}
	if left := len(blocks) - len(kept); left > 0 {
		fmt.Fprintf(&text, leftOutNote, left)
	}
	return text.String()
}

// fairShare returns the largest limit for one size that lets all of them fit in room.
func fairShare(sizes []int, room int) int {
	for i, size := range slices.Sorted(slices.Values(sizes)) {
		if share := room / (len(sizes) - i); size > share {
			return share
		}
		room -= size
	}
	return markdownLimit
}
