package render

import (
	"cmp"
	"runtime"
	"slices"
	"sync"

	"github.com/helmright/helmright/pkg/internal/source/charts"
)

// slots bounds the renders of all clusters by the number of CPUs.
var slots = &priorityLimit{free: runtime.GOMAXPROCS(0)}

// priorityLimit is a semaphore that serves the heaviest waiter first, so that a run does not end with one long render on one core.
type priorityLimit struct {
	mu   sync.Mutex
	free int
	// waiters is sorted, the next one last.
	waiters []waiter
}

type waiter struct {
	weight int
	ready  chan struct{}
}

func (l *priorityLimit) acquire(weight int) {
	l.mu.Lock()
	if l.free > 0 {
		l.free--
		l.mu.Unlock()
		return
	}
	w := waiter{weight, make(chan struct{})}
	at, _ := slices.BinarySearchFunc(l.waiters, weight, func(w waiter, weight int) int { return cmp.Compare(w.weight, weight) })
	l.waiters = slices.Insert(l.waiters, at, w)
	l.mu.Unlock()
	<-w.ready
}

func (l *priorityLimit) release() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if last := len(l.waiters) - 1; last >= 0 {
		close(l.waiters[last].ready)
		l.waiters = l.waiters[:last]
	} else {
		l.free++
	}
}

// weightOf guesses from a chart's size how long it takes to render.
func weightOf(c *charts.Chart) (size int) {
	for _, file := range c.Files {
		size += len(file.Data)
	}
	return size
}
