package inspect

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/helmright/helmright/pkg/internal/compare"
	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// Snapshot renders the releases as one side of a comparison, and has their Secrets masked.
func (in *Inspector) Snapshot(ctx context.Context, concurrency int) ([]compare.Release, error) {
	releases, err := in.installed()
	if err != nil {
		return nil, err
	}
	requestFor := in.offlineRequests()
	return forEachRelease(ctx, releases, concurrency, func(release *spec.Release) (compare.Release, error) {
		request, err := requestFor(ctx, release)
		if err != nil {
			return compare.Release{}, err
		}
		return in.snapshot(ctx, release, request)
	})
}

func (in *Inspector) snapshot(ctx context.Context, release *spec.Release, request render.Request) (compare.Release, error) {
	snapshot := compare.Release{
		ID: release.ID, Chart: in.showSource(release.Chart.Name), Version: request.Chart.Version,
		Digest: digestOf(request), SuppressLines: release.Options.SuppressLines,
	}
	// Going through JSON gives a number one type, whether a file or a flag set it.
	values, err := json.Marshal(request.Inputs.Values)
	if err == nil {
		err = kubejson.Unmarshal(values, &snapshot.Values)
	}
	if err != nil {
		return snapshot, err
	}
	objects, err := in.renderObjects(ctx, request)
	if err != nil {
		return snapshot, err
	}
	again, err := in.renderObjects(ctx, request)
	snapshot.Objects = compare.WithoutRandomFields(objects, again, request.ID.Namespace)
	return snapshot, err
}

func (in *Inspector) renderObjects(ctx context.Context, request render.Request) ([]manifest.Object, error) {
	rendered, err := render.Render(ctx, request)
	if err != nil {
		return nil, err
	}
	documents, err := rendered.Documents(render.Selection{CRDs: true, Hooks: true, Tests: true})
	if err != nil {
		return nil, err
	}
	var objects []manifest.Object
	for _, document := range documents {
		parsed, err := manifest.Parse(document.Text)
		if err != nil {
			return nil, err
		}
		objects = append(objects, parsed...)
	}
	in.Masker.AddObjects(objects)
	in.Masker.For(request.ID.Name).Own(append(rendered.Hooks.Manifests(), rendered.Manifest)...)
	return objects, nil
}

// digestOf sums up all that a render depends on but the time. It is empty if a post-renderer takes part.
func digestOf(request render.Request) string {
	patches := request.Inputs.Patches
	var texts []string
	for _, patch := range slices.Concat(patches.StrategicMerge, patches.JSON, patches.Transformers) {
		texts = append(texts, patch.YAML)
	}
	sum := sha256.New()
	input := []any{request.ID.Name, request.ID.Namespace, request.Options, request.Chart, request.Inputs.Values, texts, patches.ForceNamespace}
	if patches.PostRenderer != "" || json.NewEncoder(sum).Encode(input) != nil {
		return ""
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}
