package helmfile

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
)

// notes holds back a file's messages while files load in parallel, so that their order is stable.
type notes struct {
	mu   sync.Mutex
	held []note
	// log is set once the held messages are out. Later ones go straight to it.
	log *slog.Logger
	// refusals are what stops the run if the file takes part in it. They are all noted while it loads.
	refusals []error
}

type note struct {
	level slog.Level
	text  string
}

func (n *notes) warn(format string, args ...any) { n.add(slog.LevelWarn, format, args...) }

func (n *notes) refuse(format string, args ...any) {
	n.refusals = append(n.refusals, fmt.Errorf(format, args...))
}

func (n *notes) add(level slog.Level, format string, args ...any) {
	n.mu.Lock()
	defer n.mu.Unlock()
	text := fmt.Sprintf(format, args...)
	if n.log != nil {
		n.log.Log(context.Background(), level, text)
	} else {
		n.held = append(n.held, note{level, text})
	}
}

// flush logs the held messages that are not yet in logged.
func (n *notes) flush(ctx context.Context, log *slog.Logger, logged map[string]bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, note := range n.held {
		if !logged[note.text] {
			logged[note.text] = true
			log.Log(ctx, note.level, note.text)
		}
	}
	n.held = nil
	n.log = log
}
