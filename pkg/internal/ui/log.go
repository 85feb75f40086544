package ui

import (
	"context"
	"log/slog"
	"slices"
)

// Logger returns the logger for progress (Info), warnings (Warn) and detail (Debug).
// The attribute "release" names a message's release.
func (c *Console) Logger() *slog.Logger { return slog.New(handler{console: c}) }

type handler struct {
	console *Console
	attrs   []slog.Attr
}

func (h handler) Enabled(_ context.Context, level slog.Level) bool {
	switch {
	case level >= slog.LevelWarn:
		return true
	case level >= slog.LevelInfo:
		return !h.console.options.Quiet
	}
	return h.console.options.Debug
}

func (h handler) Handle(_ context.Context, record slog.Record) error {
	m := message{label: labelOf(record.Level), text: record.Message}
	add := func(attr slog.Attr) bool {
		if attr.Key == "release" {
			m.release = attr.Value.String()
		} else {
			m.text += " " + attr.Key + "=" + attr.Value.Resolve().String()
		}
		return true
	}
	for _, attr := range h.attrs {
		add(attr)
	}
	record.Attrs(add)
	h.console.say(m)
	return nil
}

func (h handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	h.attrs = slices.Concat(h.attrs, attrs)
	return h
}

// WithGroup changes nothing, as a line for people has no nesting.
func (h handler) WithGroup(string) slog.Handler { return h }

func labelOf(level slog.Level) string {
	switch {
	case level >= slog.LevelError:
		return errorLabel
	case level >= slog.LevelWarn:
		return warningLabel
	case level >= slog.LevelInfo:
		return ""
	}
	return debugLabel
}
