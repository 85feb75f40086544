// Package exporter sends a trace through OpenTelemetry's SDK, which its standard variables configure.
// Only pkg/cli imports it, because the SDK's exporters make a link slow.
package exporter

import (
	"context"
	"io"
	"os"
	"strings"
	"time"

	"go.opentelemetry.io/contrib/exporters/autoexport"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/stdout/stdouttrace"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/helmright/helmright/pkg/internal/tracing"
)

const serviceName = "helmright"

// Export sends the trace, and gives up when ctx ends. The console exporter writes to console.
func Export(ctx context.Context, finished tracing.Trace, console io.Writer) error {
	if strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true") {
		return nil
	}
	service, err := resource.New(ctx, resource.WithTelemetrySDK(),
		resource.WithAttributes(attribute.String("service.name", serviceName), attribute.String("service.version", finished.Version)),
		resource.WithFromEnv())
	if err != nil {
		return err
	}
	exporter, err := newExporter(ctx, console)
	if err != nil {
		return err
	}
	// The queue holds the whole trace, so that no span is dropped and a silent collector blocks nothing.
	queue := sdktrace.WithMaxQueueSize(max(count(finished.Root)+1, sdktrace.DefaultMaxQueueSize))
	provider := sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter, queue), sdktrace.WithResource(service))
	replay(withCallersTrace(ctx), provider.Tracer(serviceName), finished.Root, finished.Mask)
	if err := provider.ForceFlush(ctx); err != nil {
		_ = provider.Shutdown(ctx) // It would only repeat the error.
		return err
	}
	return provider.Shutdown(ctx)
}

// newExporter replaces the SDK's own console exporter, which would write among the diffs on standard output.
func newExporter(ctx context.Context, console io.Writer) (sdktrace.SpanExporter, error) {
	if os.Getenv("OTEL_TRACES_EXPORTER") == "console" {
		return stdouttrace.New(stdouttrace.WithWriter(console))
	}
	return autoexport.NewSpanExporter(ctx)
}

// withCallersTrace joins the trace that a CI system passes on in the environment.
func withCallersTrace(ctx context.Context) context.Context {
	if propagators := os.Getenv("OTEL_PROPAGATORS"); propagators != "" && !strings.Contains(propagators, "tracecontext") {
		return ctx
	}
	carrier := propagation.MapCarrier{"traceparent": os.Getenv("TRACEPARENT"), "tracestate": os.Getenv("TRACESTATE")}
	return propagation.TraceContext{}.Extract(ctx, carrier)
}

func count(span *tracing.Span) int {
	total := 1
	for _, child := range span.Children() {
		total += count(child)
	}
	return total
}

func replay(ctx context.Context, tracer trace.Tracer, recorded *tracing.Span, mask func(string) string) {
	subject := mask(recorded.Subject)
	ctx, span := tracer.Start(ctx, recorded.Kind+" "+subject, trace.WithTimestamp(recorded.Began),
		trace.WithAttributes(attribute.String("helmright.kind", recorded.Kind), attribute.String("helmright.subject", subject)))
	for _, child := range recorded.Children() {
		replay(ctx, tracer, child, mask)
	}
	ended, failed := recorded.Outcome()
	if failed || ended.IsZero() {
		span.SetStatus(codes.Error, "")
	}
	if ended.IsZero() {
		ended = time.Now()
	}
	span.End(trace.WithTimestamp(ended))
}
