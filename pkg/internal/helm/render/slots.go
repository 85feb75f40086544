package render

import (
	"context"
	"runtime"
	"sync"

	"golang.org/x/sync/semaphore"
)

// cpus bounds the renders of all clusters by the number of CPUs.
var cpus = semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0)))

// cpuSlot is one render's share of cpus. The zero value holds none.
// It has a lock because templates that were given up may call `lookup` after the render has returned.
type cpuSlot struct {
	mu   sync.Mutex
	held bool
}

func (s *cpuSlot) acquire(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.held = cpus.Acquire(ctx, 1) == nil
	return context.Cause(ctx)
}

func (s *cpuSlot) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held {
		cpus.Release(1)
		s.held = false
	}
}

// yieldDuring lets another render use the CPU while wait runs.
func (s *cpuSlot) yieldDuring(ctx context.Context, wait func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.held {
		wait()
		return
	}
	cpus.Release(1)
	wait()
	s.held = cpus.Acquire(ctx, 1) == nil
}
