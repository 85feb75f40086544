package helmfile

import (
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
		if _, encrypted := item.inline["sops"]; encrypted && how.secret {
			return nil, fmt.Errorf("%s: encrypted values cannot be inline; put them in a file and list its path", item.at)
		}
		if how.secret {
			f.run.maskLeaves(item.inline)
		}
		return []values.Layer{how.convert(values.Layer{Table: item.inline, Node: item.node, Secret: how.secret})}, nil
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
	if item.problem != nil {
		return nil, item.problem
	}
	what := "values file"
	if how.secret {
		what = "secrets file"
	}
	places, err := f.find(ctx, word{item.placed, how.prefix + item.path}, what, how.policy)
	if err != nil {
		return nil, err
	}
	texts := make([]*textfile.Text, len(places))
	for i, place := range places {
		if texts[i], err = f.readFile(ctx, place, how.secret); err != nil {
			return nil, fmt.Errorf("%s: %w", item.at, err)
		}
		if place.isTemplate() && how.data != nil {
			if texts[i], err = f.run.templates.Render(ctx, texts[i], filepath.Dir(place.path), how.data); err != nil {
				return nil, err
			}
		}
	}
	return texts, nil
}

func (f *file) readFile(ctx context.Context, place location, secret bool) (*textfile.Text, error) {
	name := textfile.Display(place.path)
	if strings.HasSuffix(place.path, ".hcl") {
		return nil, fmt.Errorf("%s: HCL values files are not supported; convert it to YAML, for which `helmfile print-env` shows the values", name)
	}
	if !secret {
		return place.read()
	}
	content, err := f.run.Secrets.Decrypt(ctx, place.path)
	return &textfile.Text{Name: name, Body: string(content), Secret: true}, err
}

type tableKey struct {
	textKey
	typing typing
}

func (f *file) layerOf(ctx context.Context, text *textfile.Text, how reading) (values.Layer, error) {
	read := func() (values.Layer, error) { return f.parseLayer(text, how) }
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
		f.notes.warn("%s has several YAML documents, and as in helmfile only the first is read. Remove the `---` between them.", text.Name)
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
