package ui

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const (
	cutNote     = "\n... cut to fit a comment; the job's log has all of it"
	leftOutNote = "\n_Sections left out to fit a comment: %d. The job's log has all of them._\n"
	// smallestBody is the least of a block that is worth showing.
	smallestBody = 400
)

// block is a fenced text that can be folded away.
type block struct {
	// summary is escaped already.
	summary  string
	language string
	body     string
	open     bool
}

var backticks = regexp.MustCompile("`+")

// render gives the block with at most limit bytes of its body.
func (b block) render(limit int) string {
	// No line of the body can close a fence that is longer than any run of backticks in it.
	fence := "```"
	for _, run := range backticks.FindAllString(b.body, -1) {
		if len(run) >= len(fence) {
			fence = run + "`"
		}
	}
	body := b.body
	if len(body) > limit {
		body = strings.ToValidUTF8(body[:max(limit-len(cutNote), 0)], "")
		if end := strings.LastIndexByte(body, '\n'); end > len(body)/2 {
			body = body[:end]
		}
		body += cutNote
	}
	tag := "<details>"
	if b.open {
		tag = "<details open>"
	}
	return fmt.Sprintf("\n%s<summary>%s</summary>\n\n%s%s\n%s\n%s\n\n</details>\n",
		tag, b.summary, fence, b.language, strings.TrimRight(body, "\n"), fence)
}

// fitBlocks renders blocks in at most room bytes. The earlier ones are kept if not all can be,
// and only the longest are cut, so that one huge diff does not crowd out the others.
func fitBlocks(blocks []block, room int) string {
	// The number of sections takes the place of two characters, and has fewer than ten digits.
	room -= len(leftOutNote) + 8
	var kept []block
	needed := 0
	for _, b := range blocks {
		frame, least := len(b.render(0)), min(len(b.body), smallestBody)
		if needed+frame+least <= room {
			kept, room, needed = append(kept, b), room-frame, needed+least
		}
	}
	limit := fairShare(kept, room)
	var text strings.Builder
	for _, b := range kept {
		text.WriteString(b.render(limit))
	}
	if left := len(blocks) - len(kept); left > 0 {
		fmt.Fprintf(&text, leftOutNote, left)
	}
	return text.String()
}

// fairShare returns the largest limit for one body that lets all of them fit in room.
func fairShare(blocks []block, room int) int {
	bySize := slices.SortedFunc(slices.Values(blocks), func(a, b block) int { return cmp.Compare(len(a.body), len(b.body)) })
	for i, b := range bySize {
		if share := room / (len(bySize) - i); len(b.body) > share {
			return share
		}
		room -= len(b.body)
	}
	return markdownLimit
}
