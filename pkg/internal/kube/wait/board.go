package wait

import (
	"fmt"
	"slices"
	"sync"
)

// board holds the latest verdict on each target of one wait, and announces what is holding it up.
type board struct {
	targets  []Target
	progress func(string)

	mu        sync.Mutex
	verdicts  []verdict
	waited    bool
	announced string
}

func newBoard(targets []Target, progress func(string)) *board {
	return &board{targets: targets, progress: progress, verdicts: make([]verdict, len(targets))}
}

func (b *board) set(i int, v verdict) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.verdicts[i] = v
	b.waited = b.waited || v.state == pending
	if !b.waited || b.progress == nil {
		return
	}
	if holdup := b.holdup(); holdup != nil {
		if text := fmt.Sprintf("waiting: %s %s%s", holdup.Target, holdup.Reason, andOthers(holdup.Others)); text != b.announced {
			b.announced = text
			b.progress(text)
		}
	}
}

// holdup describes the pending targets, or is nil if there is none.
func (b *board) holdup() *Error {
	var first *Error
	for i, v := range b.verdicts {
		switch {
		case v.state != pending:
		case first == nil:
			first = &Error{Target: b.targets[i], Reason: v.reason}
		default:
			first.Others = append(first.Others, b.targets[i])
		}
	}
	return first
}

// cutShort is the error of a wait that ended for the given cause, or nil if every target had its verdict by then.
func (b *board) cutShort(cause error) *Error {
	if holdup := b.holdup(); holdup != nil {
		holdup.Err = cause
		return holdup
	}
	if i := slices.IndexFunc(b.verdicts, func(v verdict) bool { return v.state == unseen }); i >= 0 {
		return &Error{Target: b.targets[i], Reason: "could not be checked", Err: cause}
	}
	return nil
}
