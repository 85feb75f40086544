package spec

import (
	"context"
	"errors"
	"time"
)

// ErrUnresolvedReference is matched, with errors.Is, by an error of Release.Inputs if a secret
// reference could not be resolved. A release that this one needs may yet create what it names.
var ErrUnresolvedReference = errors.New("a secret reference cannot be resolved")

type secretsReadSinceKey struct{}

// WithSecretsReadSince makes Release.Inputs resolve again each reference that was read, or failed, before since.
// Calls with one time share their reads, so pass the time of the write and not that of the call.
func WithSecretsReadSince(ctx context.Context, since time.Time) context.Context {
	return context.WithValue(ctx, secretsReadSinceKey{}, since)
}

// SecretsReadSince returns the time that WithSecretsReadSince set, or else the zero time.
func SecretsReadSince(ctx context.Context) time.Time {
	since, _ := ctx.Value(secretsReadSinceKey{}).(time.Time)
	return since
}
