package hooks

import (
	"bytes"
	"log/slog"
)

const (
	keptLines = 20
	// maxLine bounds what is held of output that has no line ends.
	maxLine = 1 << 20
)

// transcript logs a hook's output line by line, and keeps the end of it for an error.
type transcript struct {
	log     *slog.Logger
	title   string
	show    bool
	partial []byte
	last    []string
}

func (t *transcript) Write(chunk []byte) (int, error) {
	for line := range bytes.Lines(chunk) {
		t.partial = append(t.partial, line...)
		if bytes.HasSuffix(line, []byte("\n")) || len(t.partial) > maxLine {
			t.flush()
		}
	}
	return len(chunk), nil
}

func (t *transcript) flush() {
	if text := bytes.TrimRight(t.partial, "\r\n"); len(text) > 0 {
		t.line(string(text))
	}
	t.partial = t.partial[:0]
}

func (t *transcript) line(text string) {
	if t.show {
		t.log.Info(t.title + ": " + text)
	} else {
		t.log.Debug(t.title + ": " + text)
	}
	t.last = append(t.last[max(0, len(t.last)+1-keptLines):], text)
}
