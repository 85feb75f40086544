// Package once does each piece of work once a run, however many goroutines ask for it.
package once

import (
	"context"
	"sync"
)

// Map remembers a result, or a failure, for each key. Its zero value is ready to use.
type Map[K comparable, V any] struct {
	mu    sync.Mutex
	calls map[K]*call[V]
}

type call[V any] struct {
	done  chan struct{}
	value V
	err   error
	// abandoned is set if the work failed after its caller's context ended. Another caller then does the work again.
	abandoned bool
}

// Do returns the result for key, and calls work if there is none yet.
// Callers that arrive meanwhile wait for it, or for the end of their own context.
func (m *Map[K, V]) Do(ctx context.Context, key K, work func() (V, error)) (V, error) {
	for {
		c, first := m.join(key)
		if first {
			c.value, c.err = work()
			c.abandoned = c.err != nil && ctx.Err() != nil
			if c.abandoned {
				m.forget(key)
			}
			close(c.done)
			return c.value, c.err
		}
		select {
		case <-c.done:
			if !c.abandoned {
				return c.value, c.err
			}
		case <-ctx.Done():
			var zero V
			return zero, context.Cause(ctx)
		}
	}
}

func (m *Map[K, V]) forget(key K) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.calls, key)
}

func (m *Map[K, V]) join(key K) (c *call[V], first bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if c, ok := m.calls[key]; ok {
		return c, false
	}
	if m.calls == nil {
		m.calls = map[K]*call[V]{}
	}
	c = &call[V]{done: make(chan struct{})}
	m.calls[key] = c
	return c, true
}
