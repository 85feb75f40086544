// Package secrets decrypts sops files and resolves ref+ references, in memory and once a run.
package secrets

import (
	"context"
	"errors"
	"fmt"

	"github.com/helmright/helmright/pkg/internal/once"
)

// Backend reaches the places where secrets are kept. It is safe for concurrent use.
type Backend interface {
	// Decrypt returns the plain form of a sops document, whose format is "yaml" or "json".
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

	files      once.Map[string, []byte]
	references once.Map[string, any]
}

var errNoBackend = errors.New("this build has no support for secrets")

// interruptible stops waiting for a backend, which takes no context, when ctx ends.
func interruptible[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var value T
	done := make(chan error, 1)
	go func() {
		// A provider that trips over an odd answer must not end a run that is deploying.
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
