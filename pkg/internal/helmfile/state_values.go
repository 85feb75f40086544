package helmfile

import (
	"context"
	"fmt"

	"github.com/helmright/helmright/pkg/internal/helmfile/hclvalues"
	"github.com/helmright/helmright/pkg/internal/helmfile/textfile"
	"github.com/helmright/helmright/pkg/internal/helmfile/values"
)

// stateList is a list of state values, and how to read it.
type stateList struct {
	entries []entry
	policy  missingFiles
	secret  bool
	// defaults is set for the top-level `values`.
	defaults bool
	// firstWins reverses the order, and lets each file see those before it.
	firstWins bool
	// hcl holds the HCL files, which are evaluated together and count as the list's last entry.
	hcl []*textfile.Text
}

// readStateValues merges one list. The table is not nil.
func (f *file) readStateValues(ctx context.Context, list stateList, seen scope) (map[string]any, error) {
	r := &stateReader{file: f, list: list, seen: seen}
	if err := r.read(ctx); err != nil {
		return nil, err
	}
	table, err := hclvalues.Evaluate(r.list.hcl, f.run.Mask)
	r.add(table)
	f.run.noteVariables(r.merged)
	return r.merged, err
}

// stateReader merges the YAML of a list, and sets its HCL files aside.
type stateReader struct {
	file   *file
	list   stateList
	seen   scope
	merged map[string]any
}

func (r *stateReader) addLayer(layer values.Layer) {
	r.file.stateLayers = append(r.file.stateLayers, stateLayer{Layer: layer, isDefault: r.list.defaults})
	r.add(layer.Table)
}

func (r *stateReader) add(table map[string]any) {
	if r.list.firstWins {
		r.merged = values.Sparse.Merge(table, r.merged)
	} else {
		r.merged = values.Replace.Merge(r.merged, table)
	}
}

func (r *stateReader) read(ctx context.Context) error {
	for _, item := range r.list.entries {
		if err := r.readEntry(ctx, item); err != nil {
			return err
		}
	}
	return nil
}

func (r *stateReader) readEntry(ctx context.Context, item entry) error {
	if item.inline != nil {
		layer, err := r.file.inlineLayer(item, r.reading())
		r.addLayer(layer)
		return err
	}
	places, err := r.file.findFiles(ctx, item, r.reading())
	if err != nil {
		return err
	}
	// The missing values may have declared releases.
	r.file.Incomplete = r.file.Incomplete || len(places) == 0
	for _, place := range places {
		if err := r.readFile(ctx, item, place); err != nil {
			return err
		}
	}
	return nil
}

func (r *stateReader) readFile(ctx context.Context, item entry, place location) error {
	how := r.reading()
	if place.isHCL() {
		text, err := r.file.readFile(ctx, place, how.secret)
		if err != nil {
			return fmt.Errorf("%s: %w", item.at, err)
		}
		r.list.hcl = append(r.list.hcl, text)
		return nil
	}
	text, err := r.file.readYAML(ctx, item, place, how)
	if err != nil {
		return err
	}
	layer, err := r.file.layerOf(ctx, text, how)
	r.addLayer(layer)
	return err
}

func (r *stateReader) reading() reading {
	seen := r.seen
	if r.list.firstWins {
		seen.defaults = values.Replace.Merge(r.merged, seen.defaults)
	}
	return reading{policy: r.list.policy, secret: r.list.secret, data: r.file.stateData(seen)}
}
