package helmfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/helmright/helmright/pkg/internal/helmfile/gotmpl"
	"github.com/helmright/helmright/pkg/internal/helmfile/values"
	"github.com/helmright/helmright/pkg/internal/spec"
)

func (d *declared) patches(ctx context.Context, data gotmpl.Data) (spec.Patches, error) {
	s := d.settings()
	patches := spec.Patches{
		ForceNamespace: d.written.ForceNamespace, PostRenderer: textOf(s.PostRenderer), PostRendererArgs: s.PostRendererArgs,
	}
	var errs [5]error
	if len(d.written.PostRendererArgs)+len(d.file.run.Overrides.PostRendererArgs) == 0 {
		patches.PostRendererArgs, errs[3] = d.renderDefaultArgs(ctx, s.PostRendererArgs, data)
	}
	patches.PostRendererArgs = slices.DeleteFunc(slices.Clone(patches.PostRendererArgs), func(arg string) bool { return arg == "" })
	for _, flags := range d.file.flags.all() {
		patches.PostRenderer = cmp.Or(flags.PostRenderer, patches.PostRenderer)
		if flags.PostRendererArgs != nil {
			patches.PostRendererArgs = flags.PostRendererArgs
		}
	}
	// Only a template needs the values, and few patches are one.
	patchData := sync.OnceValue(func() (merged gotmpl.Data) {
		merged, errs[4] = d.patchData(ctx)
		return merged
	})
	how := d.reading(lenientTyping, func(use gotmpl.Use) any { return patchData()(use) })
	how.prefix = ""
	patches.StrategicMerge, errs[0] = d.documents(ctx, d.written.StrategicMergePatches, how)
	patches.JSON, errs[1] = d.documents(ctx, d.written.JSONPatches, how)
	patches.Transformers, errs[2] = d.documents(ctx, d.written.Transformers, how)
	// A release without patches keeps zero Patches, which is the same on every machine.
	if patches.PostRenderer != "" || len(patches.StrategicMerge)+len(patches.JSON)+len(patches.Transformers) > 0 {
		patches.Dir = d.file.dir
	}
	return patches, errors.Join(errs[:]...)
}

// renderDefaultArgs renders the postRendererArgs of helmDefaults. A release's own are rendered with its other fields.
func (d *declared) renderDefaultArgs(ctx context.Context, written []string, data gotmpl.Data) ([]string, error) {
	args := slices.Clone(written)
	for i, arg := range args {
		var err error
		if args[i], err = d.file.run.templates.RenderField(ctx, arg, d.file.dir, data); err != nil {
			return nil, fmt.Errorf("%s: postRendererArgs: %w", d.file.doc.HelmDefaults.at, err)
		}
	}
	return args, nil
}

// patchData is the dot of a patch, whose .Values has the release's `values` over the state values. It is not nil even after an error.
func (d *declared) patchData(ctx context.Context) (gotmpl.Data, error) {
	f := d.file
	own := map[string]any{}
	how := d.reading(lenientTyping, f.releaseData(&d.written))
	for _, item := range d.written.Values {
		layers, err := d.readLayers(ctx, item, how)
		if err != nil {
			return how.data, err
		}
		for _, layer := range layers {
			own = values.Sparse.Merge(own, layer.Table)
		}
	}
	return f.releaseDataWith(&d.written, values.Sparse.Merge(f.values, own)), nil
}

// documents reads a list of patches as YAML text, rendered and with references resolved.
func (d *declared) documents(ctx context.Context, entries []entry, how reading) ([]spec.Document, error) {
	var documents []spec.Document
	for _, item := range entries {
		nodes, err := d.file.patchNodes(ctx, item, how)
		if err != nil {
			return nil, err
		}
		for _, node := range nodes {
			source := node.Text.Position(node.YAML.Line)
			text, err := d.file.patchText(ctx, node)
			if err != nil {
				return nil, fmt.Errorf("patch at %s: %w", source, err)
			}
			documents = append(documents, spec.Document{Source: source, YAML: text})
		}
	}
	return documents, nil
}

func (f *file) patchNodes(ctx context.Context, item entry, how reading) ([]values.Node, error) {
	if item.inline != nil {
		return []values.Node{item.node}, nil
	}
	texts, err := f.readFiles(ctx, item, how)
	var nodes []values.Node
	for _, text := range texts {
		documents, err := f.run.parse(ctx, text)
		if err != nil {
			return nil, err
		}
		for _, node := range documents {
			if !node.IsNull() {
				nodes = append(nodes, node)
			}
		}
	}
	return nodes, err
}

func (f *file) patchText(ctx context.Context, node values.Node) (string, error) {
	patch, err := node.Value(values.LastDuplicateWins)
	if err != nil {
		return "", err
	}
	resolved, err := f.expand(ctx, map[string]any{"patch": patch})
	if err != nil {
		return "", err
	}
	return values.Marshal(resolved["patch"])
}
