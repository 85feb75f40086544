package helm

import (
	"cmp"
	"strings"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

// StoredCRDs joins the files in the crds/ directory of the chart that a release was last deployed from.
func StoredCRDs(history *storage.History) string {
	record := cmp.Or(history.LastGood(), history.Newest())
	if record == nil {
		return ""
	}
	content, err := record.Content()
	if err != nil {
		return "" // a record without a chart has no such files
	}
	return ownCRDs(content.Chart)
}

// HasStoredCRDs reports whether a render's chart has the same crds/ as the stored one.
// A record holds no subcharts, so theirs do not count.
func HasStoredCRDs(history *storage.History, rendered *render.Rendered) bool {
	own := ownCRDs(rendered.Chart)
	return own == "" || own == StoredCRDs(history)
}

func ownCRDs(c *chart.Chart) string {
	var stream strings.Builder
	for _, crd := range (&chart.Chart{Metadata: c.Metadata, Files: c.Files}).CRDObjects() {
		manifest.WriteFile(&stream, crd.Filename, crd.File.Data)
	}
	return stream.String()
}
