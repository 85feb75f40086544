package charts

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	helmregistry "helm.sh/helm/v3/pkg/registry"
)

// maxIndexed bounds the manifests that are read in search of a chart.
const maxIndexed = 64

var chartLayerTypes = []string{helmregistry.ChartLayerMediaType, helmregistry.LegacyChartLayerMediaType}

// manifestOrIndex is what a tag or a digest names. Only an index has Manifests.
type manifestOrIndex struct {
	ocispec.Manifest
	Manifests []ocispec.Descriptor `json:"manifests"`
}

func (m manifestOrIndex) hasChart() bool {
	return slices.ContainsFunc(m.Layers, func(layer ocispec.Descriptor) bool { return slices.Contains(chartLayerTypes, layer.MediaType) })
}

// chartManifest returns the manifest that the artifact names or, if that is an index, the first chart's in it.
func (r *Resolver) chartManifest(ctx context.Context, a artifact) (ocispec.Manifest, error) {
	root, err := r.parsedManifest(ctx, a)
	if err != nil || len(root.Manifests) == 0 {
		return root.Manifest, err
	}
	queue := imagesLast(root.Manifests)
	for i := 0; i < min(len(queue), maxIndexed); i++ {
		a.digest = queue[i].Digest.String()
		entry, err := r.parsedManifest(ctx, a)
		if err != nil || entry.hasChart() {
			return entry.Manifest, err
		}
		queue = append(queue, imagesLast(entry.Manifests)...)
	}
	return ocispec.Manifest{}, fmt.Errorf("it is an index with no chart among its first %d manifests", maxIndexed)
}

func (r *Resolver) parsedManifest(ctx context.Context, a artifact) (parsed manifestOrIndex, err error) {
	text, err := r.manifest(ctx, a)
	if err != nil {
		return parsed, err
	}
	if err := json.Unmarshal(text, &parsed); err != nil {
		return parsed, fmt.Errorf("its manifest is not valid: %w", err)
	}
	if slices.ContainsFunc(parsed.Manifests, func(entry ocispec.Descriptor) bool { return entry.Digest.Validate() != nil }) {
		return parsed, errors.New("its index has an entry without a valid digest")
	}
	return parsed, nil
}

// imagesLast spares the requests for the entries that have a platform. Registries count each as a pull.
func imagesLast(entries []ocispec.Descriptor) []ocispec.Descriptor {
	var others, images []ocispec.Descriptor
	for _, entry := range entries {
		if entry.Platform == nil {
			others = append(others, entry)
		} else {
			images = append(images, entry)
		}
	}
	return append(others, images...)
}
