package tracing

import "testing"

func TestSpanOutsideATraceAllocatesNothing(t *testing.T) {
	ctx := t.Context()
	allocations := testing.AllocsPerRun(100, func() {
		_, span := Start(ctx, "release", "web")
		span.End(nil)
	})
	if allocations != 0 {
		t.Errorf("got %v allocations", allocations)
	}
}
