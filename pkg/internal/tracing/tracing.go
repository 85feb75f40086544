// Package tracing records where a run spends its time. The package exporter sends the result to OpenTelemetry.
//
// Spans are kept until the run ends, because only then are all the secrets known that have to be masked in them.
// They do not travel in OpenTelemetry's own context, where the HTTP clients of cloud SDKs would add spans with URLs.
package tracing

import (
	"context"
	"slices"
	"sync"
	"time"
)

// Span is a piece of work. It holds names only: no value, no command line and no error message.
// A nil Span records nothing.
type Span struct {
	// Kind is what the work is, such as "release", and Subject what it is about, such as the release's name.
	Kind, Subject string
	Began         time.Time

	mu       sync.Mutex
	ended    time.Time
	failed   bool
	children []*Span
}

type spanKey struct{}

// StartTrace returns the span of a whole run, and a context in which Start records.
func StartTrace(ctx context.Context, kind, subject string) (context.Context, *Span) {
	span := &Span{Kind: kind, Subject: subject, Began: time.Now()}
	return context.WithValue(ctx, spanKey{}, span), span
}

// Start begins a span under that of ctx. Outside a trace it returns ctx and nil.
func Start(ctx context.Context, kind, subject string) (context.Context, *Span) {
	parent, traced := ctx.Value(spanKey{}).(*Span)
	if !traced {
		return ctx, nil
	}
	ctx, span := StartTrace(ctx, kind, subject)
	parent.mu.Lock()
	defer parent.mu.Unlock()
	parent.children = append(parent.children, span)
	return ctx, span
}

// End notes the time, and whether the work has failed.
func (s *Span) End(err error) {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ended = time.Now()
	s.failed = err != nil
}

// Outcome returns what End has noted. The time is zero for work that was given up.
func (s *Span) Outcome() (ended time.Time, failed bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.ended, s.failed
}

// Children returns the spans that were started under this one.
func (s *Span) Children() []*Span {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.children)
}

// Trace is a finished run.
type Trace struct {
	Root *Span
	// Version is the program's.
	Version string
	// Mask hides the run's secrets in a subject.
	Mask func(string) string
}
