package ui

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"
)

const (
	// frame is the time between two drawings of the live lines.
	frame = 100 * time.Millisecond
	// heartbeat is the longest that a busy release stays silent in a log. CI systems end silent jobs.
	heartbeat = 30 * time.Second
	// mostLiveLines leaves the rest of the terminal to what was printed.
	mostLiveLines = 12
)

var spinner = []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")

// progress is what the releases are doing now.
type progress struct {
	active map[string]*activity
	// timer is pending while any release is active.
	timer *time.Timer
	// drawn is the number of live lines on the terminal.
	drawn int
	// paused keeps live lines off an open question.
	paused bool
	closed bool
}

type activity struct {
	release, text string
	// began is when the release became active, and printed when the log last had a line for it.
	began, printed time.Time
}

// Activity says what a release is doing now. A terminal shows it on a live line until
// Done. A log gets a line when it changes, and a heartbeat while it does not.
func (c *Console) Activity(release, text string) {
	if c.options.Quiet {
		return
	}
	text = oneLine(safe(c.masker.For(release), text))
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.progress.closed {
		return
	}
	now := time.Now()
	current, known := c.progress.active[release]
	if !known {
		current = &activity{release: release, began: now}
		c.progress.active[release] = current
	}
	if current.text != text && !c.isLive() {
		current.printed = now
		c.sayMasked(message{release: release, text: text})
	}
	current.text = text
	c.schedule()
}

// Done ends a release's activity.
func (c *Console) Done(release string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.progress.active, release)
	if len(c.progress.active) == 0 {
		c.erase()
	}
}

func (c *Console) isLive() bool { return c.options.Err.Size != nil }

func (c *Console) schedule() {
	if c.progress.timer != nil || len(c.progress.active) == 0 {
		return
	}
	wait := time.Second
	if c.isLive() {
		wait = frame
	}
	c.progress.timer = time.AfterFunc(wait, c.tick)
}

func (c *Console) tick() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.isLive() {
		c.redraw(time.Now())
	} else if !c.progress.paused {
		c.beat(time.Now())
	}
	c.progress.timer = nil
	c.schedule()
}

func (c *Console) beat(now time.Time) {
	for _, a := range c.progress.oldestFirst() {
		if now.Sub(a.printed) >= heartbeat {
			a.printed = now
			c.sayMasked(message{release: a.release, text: fmt.Sprintf("%s (%s so far)", a.text, duration(now.Sub(a.began)))})
		}
	}
}

func (p *progress) oldestFirst() []*activity {
	return slices.SortedFunc(maps.Values(p.active), func(a, b *activity) int {
		return cmp.Or(a.began.Compare(b.began), cmp.Compare(a.release, b.release))
	})
}

func (c *Console) erase() { c.draw(nil) }

func (c *Console) redraw(now time.Time) {
	if c.isLive() && !c.progress.paused {
		c.draw(liveLines(c.progress.oldestFirst(), c.options.Err, now))
	}
}

// draw replaces the live lines in one write, so that they do not flicker.
func (c *Console) draw(lines []string) {
	var text strings.Builder
	if c.progress.drawn > 0 {
		fmt.Fprintf(&text, "\r\x1b[%dA\x1b[J", c.progress.drawn)
	}
	for _, line := range lines {
		text.WriteString(line + "\n")
	}
	c.progress.drawn = len(lines)
	if text.Len() > 0 {
		_, _ = io.WriteString(c.err, text.String())
	}
}

// liveLines never fills the terminal's width or height: a line that wraps or scrolls away cannot be erased.
func liveLines(active []*activity, screen Screen, now time.Time) []string {
	width, height := screen.Size()
	shown := active[:min(len(active), mostLiveLines, max(height-2, 0))]
	nameWidth := 0
	for _, a := range shown {
		nameWidth = max(nameWidth, min(columns.StringWidth(oneLine(a.release)), width/3))
	}
	mark := screen.paint(cyan, string(spinner[now.UnixMilli()/frame.Milliseconds()%int64(len(spinner))]))
	var lines []string
	for _, a := range shown {
		name := columns.FillRight(shorten(oneLine(a.release), nameWidth), nameWidth)
		line := fmt.Sprintf("%s  %6s  %s", name, now.Sub(a.began).Truncate(time.Second), a.text)
		lines = append(lines, mark+" "+shorten(line, width-3))
	}
	if more := len(active) - len(shown); more > 0 {
		lines = append(lines, screen.paint(faint, shorten(fmt.Sprintf("  and %d more", more), width-1)))
	}
	return lines
}
