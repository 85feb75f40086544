package helmfile

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/internal/helmfile/gotmpl"
	"github.com/helmright/helmright/pkg/internal/helmfile/textfile"
	"github.com/helmright/helmright/pkg/internal/helmfile/values"
)

// typing is a way to read the scalars of a values file.
type typing int

const (
	// stateTyping is yaml.v3's: `yes` is text. A key may not come twice.
	stateTyping typing = iota
	// lenientTyping is the same, but the last of two keys wins.
	lenientTyping
	// helmTyping is YAML 1.1 by way of JSON: `yes` is true, and numbers are floats.
	helmTyping
)

// reading says how to read the entries of one list.
type reading struct {
	policy missingFiles
	typing typing
	secret bool
	// prefix goes in front of each path.
	prefix string
	// data is the dot of a .gotmpl file. If it is nil, no file is rendered.
	data gotmpl.Data
}

// readEntry returns a layer for an inline map, or for each file that a path matches.
func (f *file) readEntry(ctx context.Context, item entry, how reading) ([]values.Layer, error) {
	if item.inline != nil {
		layer, err := f.inlineLayer(item, how)
		return []values.Layer{layer}, err
	}
	texts, err := f.readFiles(ctx, item, how)
	layers := make([]values.Layer, len(texts))
	for i, text := range texts {
		if layers[i], err = f.layerOf(ctx, text, how); err != nil {
			break
		}
	}
	return layers, err
}

func (f *file) inlineLayer(item entry, how reading) (values.Layer, error) {
	if _, encrypted := item.inline["sops"]; encrypted && how.secret {
		return values.Layer{}, fmt.Errorf("%s: encrypted values cannot be inline; put them in a file and list its path", item.at)
	}
	if how.secret {
		f.run.maskLeaves(item.inline)
	}
	return how.convert(values.Layer{Table: item.inline, Node: item.node, Secret: how.secret}), nil
}

func (r *run) maskLeaves(table map[string]any) {
	values.MapLeaves(table, func(leaf any) any {
		if text, ok := leaf.(string); ok {
			r.Mask(text)
		}
		return nil
	})
}

// convert gives a layer that was read with yaml.v3's types those that Helm would then see.
func (how reading) convert(layer values.Layer) values.Layer {
	if how.typing == helmTyping {
		layer.Table = values.ForHelm(layer.Table)
	}
	return layer
}

// readFiles returns the text of each file that an entry names, decrypted and rendered.
func (f *file) readFiles(ctx context.Context, item entry, how reading) ([]*textfile.Text, error) {
	places, err := f.findFiles(ctx, item, how)
	if err != nil {
		return nil, err
	}
	texts := make([]*textfile.Text, len(places))
	for i, place := range places {
		if texts[i], err = f.readYAML(ctx, item, place, how); err != nil {
			return nil, err
		}
	}
	return texts, nil
}

func (f *file) findFiles(ctx context.Context, item entry, how reading) ([]location, error) {
	if item.problem != nil {
		return nil, item.problem
	}
	what := "values file"
	if how.secret {
		what = "secrets file"
	}
	return f.find(ctx, word{item.placed, how.prefix + item.path}, what, how.policy)
}

func (f *file) readYAML(ctx context.Context, item entry, place location, how reading) (*textfile.Text, error) {
	if place.isHCL() {
		return nil, fmt.Errorf("%s: %s is HCL, which serves only for state values; "+
			"list it under an environment, and pass its values on with a .gotmpl file",
			item.at, textfile.Display(place.path))
	}
	text, err := f.readFile(ctx, place, how.secret)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", item.at, err)
	}
	if place.isTemplate() && how.data != nil {
		return f.run.templates.Render(ctx, text, filepath.Dir(place.path), how.data)
	}
	return text, nil
}

func (f *file) readFile(ctx context.Context, place location, secret bool) (*textfile.Text, error) {
	if !secret {
		return place.read(f.run.Files)
	}
	content, err := f.run.Secrets.Decrypt(ctx, place.path)
	if err != nil {
		return nil, err
	}
	text, err := textfile.ReadStream(textfile.Display(place.path), bytes.NewReader(content))
	if err == nil {
		text.Secret = true
	}
	return text, err
}

type tableKey struct {
	textKey
	typing typing
}

func (f *file) layerOf(ctx context.Context, text *textfile.Text, how reading) (values.Layer, error) {
	read := func() (values.Layer, error) {
		layer, err := f.parseLayer(text, how)
		if err == nil && !how.secret && isEncrypted(layer.Table) {
			err = f.refuse("%s is encrypted with sops, and its ciphertext would be deployed; list it under `secrets`", text.Name)
		}
		return layer, err
	}
	if text.Origins != nil {
		return read()
	}
	return f.run.tables.Do(ctx, tableKey{keyOf(text), how.typing}, read)
}

func (f *file) parseLayer(text *textfile.Text, how reading) (values.Layer, error) {
	documents, err := values.Parse(text)
	if len(documents) == 0 {
		return values.Layer{}, err
	}
	if err != nil || slices.ContainsFunc(documents[1:], func(node values.Node) bool { return !node.IsNull() }) {
		advice := "remove the `---` between them"
		if how.typing == helmTyping && !hasReference(text.Body) {
			if f.run.Helm4 {
				layer, mergeErr := values.MergeDocuments(documents)
				return layer, cmp.Or(err, mergeErr)
			}
			advice += ", or give --helm 4 to merge them"
		}
		if err := f.refuse("%s has several YAML documents, of which only the first would be read; %s", text.Name, advice); err != nil {
			return values.Layer{}, err
		}
	}
	layer := values.Layer{Node: documents[0], Secret: text.Secret}
	switch {
	case how.typing == stateTyping:
		layer.Table, err = layer.Node.Table(values.RefuseDuplicates)
	// helmfile rewrites a file with a reference in it, so there its own types hold.
	case how.typing == lenientTyping, hasReference(text.Body):
		layer.Table, err = layer.Node.Table(values.LastDuplicateWins)
		layer = how.convert(layer)
	default:
		layer.Table, err = layer.Node.HelmTable()
	}
	return layer, err
}

func hasReference(text string) bool { return strings.Contains(text, "ref+") }
