package charts

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v3/pkg/chart"
	"sigs.k8s.io/yaml"

	"github.com/helmright/helmright/pkg/internal/source/patch"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// generated makes a chart of a kustomization or of a folder of manifests.
func (r *Resolver) generated(ctx context.Context, release *spec.Release, ref spec.ChartRef) (*Chart, error) {
	if ref.Verify {
		return nil, errFolderUnsigned
	}
	switch patch.KustomizationFile(ref.Path) {
	case "":
		return r.fromManifests(ctx, release, ref)
	case "kustomization.yml":
		r.Log.Warn(fmt.Sprintf("%s is built as a kustomization, where helmfile takes every file beside it as a manifest; "+
			"call it kustomization.yaml, and both build it.",
			filepath.Join(ref.Path, "kustomization.yml")))
	}
	overlay, err := overlayOf(ctx, release)
	if err != nil {
		return nil, err
	}
	return r.build(ctx, ref, overlay, func() (*chart.Chart, error) {
		text, err := overlay.Build(ref.Path)
		if err != nil {
			return nil, err
		}
		return wrapManifests(ref, []File{{Name: "kustomized.yaml", Data: []byte(text)}})
	})
}

func overlayOf(ctx context.Context, release *spec.Release) (patch.Overlay, error) {
	var overlay patch.Overlay
	if release.Inputs != nil {
		inputs, err := release.Inputs(ctx)
		if err != nil {
			return overlay, err
		}
		text, err := json.Marshal(inputs.Values)
		if err == nil {
			// This reader, unlike JSON's, takes a number such as a tag for a string.
			err = yaml.Unmarshal(text, &overlay)
		}
		if err != nil {
			return overlay, fmt.Errorf("the values images, namePrefix, nameSuffix and namespace of a kustomization: %w", err)
		}
	}
	overlay.Namespace = cmp.Or(release.Namespace, overlay.Namespace)
	return overlay, nil
}

func (r *Resolver) fromManifests(ctx context.Context, release *spec.Release, ref spec.ChartRef) (*Chart, error) {
	folder, err := listManifests(ref.Path)
	if err != nil {
		return nil, err
	}
	variant := []any{release.Namespace}
	if slices.ContainsFunc(folder.manifests, isTemplate) {
		variant = append(variant, release.ID, release.Source)
	}
	return r.build(ctx, ref, variant, func() (*chart.Chart, error) {
		manifests, err := r.readManifests(ctx, folder, release)
		if err != nil {
			return nil, err
		}
		return wrapManifests(ref, manifests)
	})
}

// wrapManifests keeps the manifests out of the templates, so that {{ }} in them stays as it is.
func wrapManifests(ref spec.ChartRef, manifests []File) (*chart.Chart, error) {
	metadata := chart.Metadata{APIVersion: chart.APIVersionV2, Name: filepath.Base(ref.Path), Version: "1.0.0"}
	if _, err := semver.NewVersion(ref.Version); err == nil {
		metadata.Version = ref.Version
	}
	description, err := yaml.Marshal(metadata)
	if err != nil {
		return nil, err
	}
	files := []File{{Name: "Chart.yaml", Data: description}}
	for _, manifest := range manifests {
		stored := "files/" + manifest.Name
		files = append(files,
			File{Name: stored, Data: manifest.Data},
			File{Name: "templates/" + manifest.Name, Data: fmt.Appendf(nil, "{{ .Files.Get %q }}\n", stored)})
	}
	return parseFiles(files)
}
