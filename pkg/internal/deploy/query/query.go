// Package query answers questions about the releases that clusters have. It only reads.
package query

import (
	"log/slog"

	"github.com/helmright/helmright/pkg/internal/deploy/planner"
	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/redact"
	"github.com/helmright/helmright/pkg/internal/source/charts"
	"github.com/helmright/helmright/pkg/internal/ui"
)

// maxReads bounds the requests for records that are under way at once.
const maxReads = 32

// Querier holds what the functions of this package work with.
type Querier struct {
	Clients  func(context string) (*helm.Client, error)
	Clusters func(context string) (*planner.Cluster, error)
	Charts   *charts.Resolver
	Console  *ui.Console
	Log      *slog.Logger
	Masker   *redact.Masker
}
