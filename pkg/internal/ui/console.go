// Package ui prints what people read: messages, progress, diffs and reports.
// It touches the run's streams and report files, and never a cluster.
package ui

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/helmright/helmright/pkg/internal/redact"
)

// Options says what a Console prints, and how.
type Options struct {
	// Quiet drops progress. Debug adds detail, and overrides Quiet.
	Quiet bool
	Debug bool
	// Out and Err describe where the two streams lead.
	Out Screen
	Err Screen
	// Form is that of the report on standard output. The zero value is the table.
	// Any other has the stream to itself.
	Form Form
}

// Console is the only writer to a run's output streams. It is safe for concurrent use.
type Console struct {
	out, err io.Writer
	masker   *redact.Masker
	options  Options

	// asking lets one question be open at a time.
	asking sync.Mutex

	// mu guards the streams and the fields below.
	mu       sync.Mutex
	progress progress
	// shown holds the warnings and errors that were printed, so that each is printed once.
	shown map[message]bool
	// afterDiff is set once a diff was printed to standard output.
	afterDiff bool
	// afterMessage is set once anything was printed to standard error.
	afterMessage bool
}

// message is a text about a release, or about the run if release is empty.
type message struct{ release, label, text string }

// The labels that set a message apart from progress.
const (
	errorLabel   = "Error: "
	warningLabel = "Warning: "
	debugLabel   = "Debug: "
)

// NewConsole returns a Console that masks what it prints. Close it when done.
func NewConsole(out, err io.Writer, masker *redact.Masker, options Options) *Console {
	options.Quiet = options.Quiet && !options.Debug
	return &Console{
		out: out, err: err, masker: masker, options: options,
		progress: progress{active: map[string]*activity{}},
		shown:    map[message]bool{},
	}
}

// Error prints err, unless the same text was printed as an error before.
func (c *Console) Error(err error) {
	if err != nil {
		c.say(message{label: errorLabel, text: err.Error()})
	}
}

// Diff prints the text of a diff.Printer, which is masked already, under a heading.
func (c *Console) Diff(heading, text string) {
	_, screen := c.reviewStream()
	var block strings.Builder
	if heading != "" {
		block.WriteString(screen.paint(bold, printable(heading)) + "\n")
	}
	for line := range strings.Lines(printable(text)) {
		line = strings.TrimSuffix(line, "\n")
		block.WriteString(screen.paint(diffStyle(line), line) + "\n")
	}
	c.printForReview(block.String())
}

// ReviewsOnTerminal reports whether diffs go to a terminal.
func (c *Console) ReviewsOnTerminal() bool {
	_, screen := c.reviewStream()
	return screen.Size != nil
}

// reviewStream is where diffs go: standard output, unless a document has that to itself.
func (c *Console) reviewStream() (io.Writer, Screen) {
	if c.options.Form.isTable() {
		return c.out, c.options.Out
	}
	return c.err, c.options.Err
}

func (c *Console) printForReview(block string) {
	to, _ := c.reviewStream()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.afterDiff {
		_ = c.write(to, "\n")
	}
	c.afterDiff = true
	_ = c.write(to, block)
}

// Table prints aligned columns to standard output. It does not mask them, as they hold
// names; the caller masks a cell of free text.
func (c *Console) Table(header []string, rows [][]string) {
	g := grid{header: header}
	for _, row := range rows {
		cells := make([]cell, len(header))
		for i, text := range row[:min(len(row), len(header))] {
			cells[i].text = oneLine(text)
		}
		g.rows = append(g.rows, cells)
		// A path is better left whole.
		g.prose = g.prose || strings.Contains(cells[len(cells)-1].text, " ")
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	_ = c.write(c.out, g.render(c.options.Out))
}

// Close ends the display of progress. Messages can still be printed.
func (c *Console) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.progress.closed = true
	clear(c.progress.active)
	if c.progress.timer != nil {
		c.progress.timer.Stop()
	}
	c.redraw(time.Now())
}

// say masks a message and prints it to standard error.
func (c *Console) say(m message) {
	m.text = strings.TrimRight(safe(c.masker.For(m.release), m.text), "\n")
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sayMasked(m)
}

func (c *Console) sayMasked(m message) {
	if m.label == warningLabel || m.label == errorLabel {
		if c.shown[m] {
			return
		}
		c.shown[m] = true
	}
	c.afterMessage = true
	screen := c.options.Err
	prefix := ""
	if m.release != "" {
		prefix = screen.paint(cyan, oneLine(m.release)+":") + " "
	}
	label := screen.paint(labelStyles[m.label], m.label)
	var lines strings.Builder
	for line := range strings.SplitSeq(m.text, "\n") {
		fmt.Fprintln(&lines, strings.TrimRight(prefix+label+line, " "))
		if m.label != "" {
			label = "  "
		}
	}
	// There is nowhere left to report that standard error is broken.
	_ = c.write(c.err, lines.String())
}

// write prints text above the live lines. The caller holds mu.
func (c *Console) write(to io.Writer, text string) error {
	c.erase()
	_, err := io.WriteString(to, text)
	c.redraw(time.Now())
	return err
}
