// Package secrets decrypts sops files and resolves ref+ references, in memory.
// Each is read once a run, unless the caller asks for a newer read.
package secrets

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/helmright/helmright/pkg/internal/once"
)

// Backend reaches the places where secrets are kept. It is safe for concurrent use.
type Backend interface {
	// Decrypt returns the plain form of a sops document, whose format is "yaml", "json" or "binary".
	Decrypt(encrypted []byte, format string) ([]byte, error)
	// Lookup returns the value of one reference, given without its "ref+".
	Lookup(ref string) (any, error)
}

// Masker is told every secret that is read.
type Masker interface {
	AddValues(tree any)
}

// Store holds the secrets of one run. It is safe for concurrent use.
type Store struct {
	// Backend is nil in a build without sops and vals.
	Backend Backend
	Masker  Masker
	// Skip reads no secret, and gives Placeholder for each. MaySkip is set if the command has a flag for that.
	Skip, MaySkip bool
	// InContext points a reference that reads a cluster at a context of the kubeconfig. It may be nil.
	InContext func(ref, kubeContext string) string

	files once.Map[fileKey, []byte]
	pipes once.Map[string, []byte]
	mu    sync.Mutex
	// generations is in the order of time.
	generations []*generation
}

// CachingBackend is a Backend that remembers what it has read.
type CachingBackend interface {
	// Forget makes later lookups read from the stores again.
	Forget()
}

// generation is a cache of references, which were all read after it began.
type generation struct {
	began      time.Time
	references once.Map[string, any]
}

// generationSince returns the first generation that began no earlier than since.
func (s *Store) generationSince(since time.Time) *generation {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.generations {
		if !r.began.Before(since) {
			return r
		}
	}
	s.generations = append(s.generations, &generation{began: time.Now()})
	if backend, ok := s.Backend.(CachingBackend); ok && len(s.generations) > 1 {
		backend.Forget()
	}
	return s.generations[len(s.generations)-1]
}

var errNoBackend = errors.New("this build has no support for secrets")

// interruptible stops waiting for a backend, which takes no context, when ctx ends.
func interruptible[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var value T
	done := make(chan error, 1)
	go func() {
		// A provider that panics on an unexpected answer must not end a run that is deploying.
		defer func() {
			if cause := recover(); cause != nil {
				done <- fmt.Errorf("the provider broke down: %v", cause)
			}
		}()
		var err error
		value, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		var zero T
		return zero, context.Cause(ctx)
	}
}
