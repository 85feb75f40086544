package execute

import (
	"context"
	"log/slog"
	"slices"
	"sync"
)

// warnings gathers the warnings that are logged while one release is written, for its row of the report.
type warnings struct {
	mu    sync.Mutex
	texts []string
}

func (w *warnings) list() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.texts)
}

// logger returns a logger that notes each warning, and passes everything on to next.
func (w *warnings) logger(next *slog.Logger) *slog.Logger {
	return slog.New(slog.NewMultiHandler(next.Handler(), w))
}

func (w *warnings) Enabled(_ context.Context, level slog.Level) bool { return level == slog.LevelWarn }

func (w *warnings) Handle(_ context.Context, record slog.Record) error {
	// A warning that names a release of its own accord, or none, is not about this one.
	own := true
	record.Attrs(func(attr slog.Attr) bool {
		own = attr.Key != "release"
		return own
	})
	w.mu.Lock()
	defer w.mu.Unlock()
	if own && !slices.Contains(w.texts, record.Message) {
		w.texts = append(w.texts, record.Message)
	}
	return nil
}

func (w *warnings) WithAttrs([]slog.Attr) slog.Handler { return w }

func (w *warnings) WithGroup(string) slog.Handler { return w }
