package command

import (
	"errors"
	"io"
	"sync"
)

// The exit codes besides 0.
const (
	exitFailure = 1
	exitChanges = 2
	exitNoMatch = 3
)

// exitError gives an error its exit code. Around deploy.ErrReported, it prints nothing.
type exitError struct {
	code int
	err  error
}

func (e *exitError) Error() string { return e.err.Error() }

func (e *exitError) Unwrap() error { return e.err }

func exitCode(err error) int {
	if exit, ok := errors.AsType[*exitError](err); ok {
		return exit.code
	} else if err != nil {
		return exitFailure
	}
	return 0
}

// checkedWriter remembers the first failed write, so that lost output fails the run whoever wrote it.
type checkedWriter struct {
	to  io.Writer
	mu  sync.Mutex
	err error
}

func (w *checkedWriter) Write(text []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	n, err := w.to.Write(text)
	if w.err == nil {
		w.err = err
	}
	return n, err
}

func (w *checkedWriter) failure() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.err
}
