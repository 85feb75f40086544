package helmfile

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/internal/helmfile/gotmpl"
	"github.com/helmright/helmright/pkg/internal/helmfile/helmflags"
	"github.com/helmright/helmright/pkg/internal/helmfile/values"
	"github.com/helmright/helmright/pkg/internal/source/secrets"
	"github.com/helmright/helmright/pkg/internal/spec"
)

func (d *declared) inputs(ctx context.Context) (spec.Inputs, error) {
	ctx = d.inCluster(ctx)
	data := d.file.releaseData(&d.written)
	stack, err := d.stack(ctx, data)
	if err != nil {
		return spec.Inputs{}, d.file.withEnvironmentAdvice(err)
	}
	merged, mergeErr := stack.Merge()
	d.file.run.noteValues(d.written.Name, merged)
	patches, err := d.patches(ctx, data)
	inputs := spec.Inputs{Values: merged, Patches: patches}
	return inputs, errors.Join(mergeErr, err, d.checkUnmasked(inputs))
}

func (d *declared) reading(typing typing, data gotmpl.Data) reading {
	return reading{policy: d.written.or(d.file.doc.missingFiles), typing: typing, prefix: d.written.ValuesPathPrefix, data: data}
}

// stack reads everything that makes up the release's values.
func (d *declared) stack(ctx context.Context, data gotmpl.Data) (values.Stack, error) {
	stack := values.Stack{Files: d.file.run.Files}
	if err := d.addFlagValues(ctx, &stack, d.file.flags.early, helmTyping); err != nil {
		return stack, err
	}
	layers, err := d.ownLayers(ctx, helmTyping, data)
	if err != nil {
		return stack, err
	}
	sets, err := d.ownSets(ctx)
	if err != nil {
		return stack, err
	}
	stack.Layers = append(stack.Layers, layers...)
	stack.Sets = append(stack.Sets, sets...)
	return stack, d.addFlagValues(ctx, &stack, d.file.flags.late, helmTyping)
}

func (d *declared) addFlagValues(ctx context.Context, stack *values.Stack, all []*helmflags.Flags, typing typing) error {
	for _, flags := range all {
		for _, path := range flags.ValueFiles {
			layers, err := d.file.readEntry(ctx, entry{placed: placed{spec.Position{File: "--values"}}, path: path}, reading{typing: typing})
			if err != nil {
				return err
			}
			stack.Layers = append(stack.Layers, layers...)
		}
		stack.Sets = append(stack.Sets, flags.Sets...)
	}
	return nil
}

// ownLayers reads `values` and then `secrets`.
func (d *declared) ownLayers(ctx context.Context, typing typing, data gotmpl.Data) ([]values.Layer, error) {
	how := d.reading(typing, data)
	var all []values.Layer
	for _, entries := range [][]entry{d.written.Values, d.written.Secrets} {
		for _, item := range entries {
			layers, err := d.readLayers(ctx, item, how)
			if err != nil {
				return nil, err
			}
			all = append(all, layers...)
		}
		how.secret = true
	}
	return all, nil
}

// readLayers is readEntry with every ref+ reference resolved.
func (d *declared) readLayers(ctx context.Context, item entry, how reading) ([]values.Layer, error) {
	f := d.file
	if strings.HasPrefix(item.path, "ref+") {
		resolved, err := f.run.Secrets.Expand(ctx, map[string]any{"entry": item.path}, f.dir)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", item.at, err)
		}
		if resolved["entry"] == secrets.Placeholder {
			return nil, nil // nothing says which values it would give
		}
		item.inline, _ = resolved["entry"].(map[string]any)
		item.path, _ = resolved["entry"].(string)
		how.secret = how.secret || item.inline != nil
	}
	layers, err := f.readEntry(ctx, item, how)
	if err != nil {
		return nil, err
	}
	for i := range layers {
		if layers[i].Table, err = f.expand(ctx, layers[i].Table); err != nil {
			return nil, fmt.Errorf("%s: %w", layers[i].Node.Text.Position(0), err)
		}
	}
	return layers, nil
}

func (f *file) expand(ctx context.Context, table map[string]any) (map[string]any, error) {
	return f.run.Secrets.Expand(ctx, table, f.dir)
}

// ownSets spells `set`, `setString` and `env` as Helm's flags.
func (d *declared) ownSets(ctx context.Context) ([]values.Set, error) {
	var sets []values.Set
	for _, list := range []struct {
		kind  values.SetKind
		items []setItem
	}{{values.SetTyped, d.written.Set}, {values.SetString, d.written.SetString}} {
		for _, item := range list.items {
			set, err := d.file.setOf(ctx, item, list.kind)
			if err != nil {
				return nil, fmt.Errorf("%s: %s: %w", item.at, item.Name, err)
			}
			if set.Argument != "" {
				sets = append(sets, set)
			}
		}
	}
	for _, item := range d.written.Env {
		value, ok := os.LookupEnv(item.Value)
		if !ok {
			return nil, fmt.Errorf("%s: `env` takes %s from the environment variable %s, which is not set", item.at, item.Name, item.Value)
		}
		d.file.run.noteVariable(item.Value, value)
		sets = append(sets, values.Set{
			Kind: values.SetTyped, Argument: helmflags.Escape(item.Name) + "=" + helmflags.Escape(value), Source: item.at,
		})
	}
	return sets, nil
}

// setOf returns a Set without an argument for an item that has no value.
func (f *file) setOf(ctx context.Context, item setItem, kind values.SetKind) (values.Set, error) {
	set := values.Set{Kind: kind, Source: item.at}
	name := helmflags.Escape(item.Name) + "="
	set.Secret = hasReference(item.Value) || slices.ContainsFunc(item.Values, hasReference)
	switch {
	case item.Value != "":
		value, err := f.setValues(ctx, item.Value)
		set.Argument = name + value
		return set, err
	case item.File != "" && kind == values.SetString:
		return set, f.refuse("setString would drop an item with `file`; put it in `set`")
	case item.File != "":
		set.Kind = values.SetFile
		set.Argument = name + helmflags.EscapePath(absolute(f.dir, item.File))
	case len(item.Values) > 0:
		list, err := f.setValues(ctx, item.Values...)
		set.Argument = name + "{" + list + "}"
		return set, err
	case !item.templated && !f.doc.isBuilt():
		return set, f.refuse("an empty value would drop the item; put it in `values` to set it to \"\", or remove it")
	default:
		f.notes.warn("%s: %s is not set at all. As in helmfile, an empty value drops the item: put it in `values` to set it to \"\".",
			item.at, item.Name)
	}
	return set, nil
}

func (f *file) setValues(ctx context.Context, written ...string) (string, error) {
	escaped := make([]string, len(written))
	for i, value := range written {
		if hasReference(value) {
			var err error
			if value, err = f.run.Secrets.Fetch(ctx, value, f.dir); err != nil {
				return "", err
			}
		}
		escaped[i] = helmflags.Escape(value)
	}
	return strings.Join(escaped, ","), nil
}

// renderFile renders a template among plain manifests, which sees what a values template does.
func (d *declared) renderFile(ctx context.Context, path string) (string, error) {
	text, err := d.file.run.Files.Read(path)
	if err == nil {
		text, err = d.file.run.templates.Render(d.inCluster(ctx), text, filepath.Dir(path), d.file.releaseData(&d.written))
	}
	if err != nil {
		return "", err
	}
	return text.Body, nil
}
