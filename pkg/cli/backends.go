package cli

import (
	"github.com/helmright/helmright/pkg/internal/command"
	"github.com/helmright/helmright/pkg/internal/source/remote/getter"
	"github.com/helmright/helmright/pkg/internal/source/secrets/stores"
	"github.com/helmright/helmright/pkg/internal/tracing/exporter"
)

// backends links sops, vals, go-getter and OpenTelemetry's exporters here alone, which keeps every other package quick to build and test.
func backends() command.Backends {
	return command.Backends{Secrets: stores.New(), Remote: getter.Get, ExportTrace: exporter.Export}
}
