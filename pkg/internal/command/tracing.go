package command

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/helmright/helmright/pkg/internal/tracing"
)

// exportTimeout bounds what a collector that does not answer adds to a run.
const exportTimeout = 3 * time.Second

// traced runs a command, and exports its trace under --otel-tracing. A failed export is only a warning.
func (s *session) traced(ctx context.Context, run func(context.Context) error) error {
	if !s.global.tracing {
		return run(ctx)
	}
	if s.backends.ExportTrace == nil {
		s.log.Warn("--otel-tracing has no effect, because this build has no exporter.")
		return run(ctx)
	}
	if exporter := os.Getenv("OTEL_METRICS_EXPORTER"); exporter != "" && exporter != "none" {
		s.log.Warn("OTEL_METRICS_EXPORTER has no effect: helmright exports traces only.")
	}
	ctx, root := tracing.StartTrace(ctx, "helmright", s.command.name)
	err := run(ctx)
	if exitCode(err) == exitChanges {
		root.End(nil)
	} else {
		root.End(err)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), exportTimeout)
	defer cancel()
	finished := tracing.Trace{Root: root, Version: ownVersion(), Mask: s.masker.MaskAlways}
	if failure := s.backends.ExportTrace(ctx, finished, s.streams.Err); failure != nil {
		s.log.Warn(fmt.Sprintf("The trace was not exported: %v.", failure))
	}
	return err
}
