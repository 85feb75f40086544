package storage

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// recordHeadroom is for what a record gains on the way: times, and the description of a failure.
const recordHeadroom = 2 * maxDescription

// CheckID fails for a name or namespace that Helm or Kubernetes would refuse.
func CheckID(id spec.ID) error {
	if err := chartutil.ValidateReleaseName(id.Name); err != nil {
		return fmt.Errorf("%q cannot name a release: use at most 53 lower-case letters, digits, dots and dashes", id.Name)
	}
	if len(validation.IsDNS1123Label(id.Namespace)) > 0 {
		return fmt.Errorf("%q cannot name a namespace: use at most 63 lower-case letters, digits and dashes", id.Namespace)
	}
	return nil
}

// CheckRecord fails if a record with this content could not be stored.
func (s *Store) CheckRecord(rendered Content, options spec.Options) error {
	if err := checkLabels(options.RecordLabels); err != nil {
		return err
	}
	raw, err := json.Marshal(rendered.release())
	if err != nil {
		return fmt.Errorf("its values cannot be stored: %w", err)
	}
	if _, limited := s.backend.(*objectBackend); !limited || len(raw) < smallPayload {
		return nil
	}
	packed, err := pack(raw)
	if err != nil || len(packed)+recordHeadroom <= maxRecord {
		return err
	}
	files := slices.Concat(rendered.Chart.Files, rendered.Chart.Templates)
	slices.SortStableFunc(files, func(a, b *chart.File) int { return cmp.Compare(len(b.Data), len(a.Data)) })
	var largest []string
	for _, file := range files[:min(len(files), 3)] {
		largest = append(largest, fmt.Sprintf("%s (%d KiB)", file.Name, len(file.Data)>>10))
	}
	return fmt.Errorf("its record would take %d KiB, and Kubernetes stores at most %d KiB. The manifest has %d KiB, "+
		"and the chart's largest files are %s; list what the chart does not need in its .helmignore",
		len(packed)>>10, maxRecord>>10, len(rendered.Manifest)>>10, strings.Join(largest, ", "))
}
