package wait

import (
	"slices"
	"sync"
)

// board holds the latest verdict on each goal of one wait, and announces what is holding it up.
type board struct {
	goals    []Goal
	progress func(string)

	mu        sync.Mutex
	verdicts  []verdict
	waited    bool
	announced string
}

func newBoard(goals []Goal, progress func(string)) *board {
	return &board{goals: goals, progress: progress, verdicts: make([]verdict, len(goals))}
}

func (b *board) set(i int, v verdict) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.verdicts[i] = v
	b.waited = b.waited || v.state == pending
	if !b.waited || b.progress == nil || slices.ContainsFunc(b.verdicts, func(v verdict) bool { return v.state == failed }) {
		return
	}
	if holdups := holdupsOf(b.goals, b.verdicts); len(holdups) > 0 {
		if text := "waiting: " + holdups[0].String() + andOthers(holdups[1:]); text != b.announced {
			b.announced = text
			b.progress(text)
		}
	}
}
