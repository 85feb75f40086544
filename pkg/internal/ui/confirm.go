package ui

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
)

// Confirm asks a question on standard error. Only "y" or "yes" agrees.
// An input that ends without an answer is an error.
func (c *Console) Confirm(ctx context.Context, in io.Reader, question string) (bool, error) {
	c.asking.Lock()
	defer c.asking.Unlock()
	if ctx.Err() != nil {
		return false, context.Cause(ctx)
	}
	c.pause(true, c.options.Err.paint(bold, printable(question))+" [y/N] ")

	type answer struct {
		line string
		err  error
	}
	answered := make(chan answer, 1)
	// A read cannot be interrupted, so after a cancellation it is left behind.
	go func() {
		line, err := readLine(in)
		answered <- answer{line, err}
	}()
	var got answer
	select {
	case got = <-answered:
	case <-ctx.Done():
		got.err = context.Cause(ctx)
	}
	// A terminal has echoed the end of the line; elsewhere the prompt is still open.
	ending := "\n"
	if got.err == nil && c.isLive() {
		ending = ""
	}
	c.pause(false, ending)
	word := strings.ToLower(strings.TrimSpace(got.line))
	return word == "y" || word == "yes", got.err
}

func (c *Console) pause(paused bool, text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.progress.paused = paused
	_ = c.write(c.err, text)
}

// readLine reads no further than the line's end, so the next question gets the next line.
func readLine(in io.Reader) (string, error) {
	var line []byte
	for next := make([]byte, 1); ; line = append(line, next[0]) {
		_, err := io.ReadFull(in, next)
		switch {
		case errors.Is(err, io.EOF) && len(line) == 0:
			return "", errors.New("standard input ended without an answer; run on a terminal, or without --interactive")
		case errors.Is(err, io.EOF), err == nil && next[0] == '\n':
			return string(line), nil
		case err != nil:
			return "", fmt.Errorf("reading the answer: %w", err)
		}
	}
}
