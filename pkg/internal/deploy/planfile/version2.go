package planfile

import (
	"errors"
	"slices"
	"time"

	"github.com/helmright/helmright/pkg/internal/source/charts"
)

// fileV2 is a whole saved plan of version 2.
type fileV2 struct {
	header
	Created time.Time   `json:"created"`
	Secrets secrets     `json:"secrets"`
	Commit  string      `json:"commit,omitzero"`
	Dirty   *bool       `json:"dirty,omitzero"`
	Plan    *storedPlan `json:"plan"`
	// Sources has an entry for each step.
	Sources []source `json:"sources"`
	Charts  []*chart `json:"charts"`
}

func toV2(file File) (fileV2, error) {
	stored := fileV2{header: header{format, version}}
	if err := convert(&stored, file); err != nil {
		return stored, err
	}
	var shared []*charts.Chart
	for i, from := range file.Sources {
		if from.Chart == nil {
			continue
		}
		if !slices.Contains(shared, from.Chart) {
			shared = append(shared, from.Chart)
		}
		stored.Sources[i].ChartIndex = new(slices.Index(shared, from.Chart))
	}
	return stored, convert(&stored.Charts, shared)
}

func (stored fileV2) open() (*File, error) {
	var file File
	var shared []*charts.Chart
	if err := errors.Join(convert(&file, stored), convert(&shared, stored.Charts)); err != nil {
		return nil, err
	}
	for i, from := range stored.Sources {
		if from.ChartIndex == nil {
			continue
		}
		if !isIndex(*from.ChartIndex, len(shared)) {
			return nil, ErrDamaged
		}
		file.Sources[i].Chart = shared[*from.ChartIndex]
	}
	return &file, nil
}
