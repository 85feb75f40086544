package inspect

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/helm/unused"
	"github.com/helmright/helmright/pkg/internal/helmfile/values"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// unusedValues returns a message for each place that sets a value which the release's chart cannot read.
func (in *Inspector) unusedValues(ctx context.Context, release *spec.Release, request render.Request) ([]string, error) {
	paths, err := unused.Find(request.Chart, request.Inputs.Values, otherReaders(request)...)
	if err != nil {
		return []string{"[ERROR] " + err.Error()}, nil
	}
	if len(paths) == 0 {
		return nil, nil
	}
	stack, err := in.Files.Stack(ctx, release)
	if err != nil {
		return nil, err
	}
	setItems, err := values.Stack{Sets: stack.Sets}.Explain()
	if err != nil {
		return nil, err
	}
	advice := map[string]string{}
	for _, miss := range unused.NearMisses(request.Chart, request.Inputs.Values) {
		advice[miss.Given.String()] = "; did you mean " + miss.Meant.String() + "?"
	}
	var messages []string
	for _, path := range paths {
		for _, at := range slices.Concat(placesInFiles(stack.Layers, path), placesInSetItems(setItems, path)) {
			messages = append(messages, fmt.Sprintf("[ERROR] %s: the chart does not read the value %s%s", at, path, advice[path.String()]))
		}
	}
	return messages, nil
}

// otherReaders gives the templates beside the chart's that see the release's values.
func otherReaders(request render.Request) []string {
	patches := request.Inputs.Patches
	var texts []string
	if request.Chart.IsKustomization() {
		texts = append(texts, ".Values.images .Values.namePrefix .Values.nameSuffix .Values.namespace")
	}
	for _, document := range slices.Concat(patches.JSON, patches.StrategicMerge, patches.Transformers) {
		if strings.HasSuffix(document.Source.File, ".gotmpl") {
			text, err := os.ReadFile(document.Source.File)
			if err != nil {
				text = []byte(".Values") // it may read any
			}
			texts = append(texts, string(text))
		}
	}
	return texts
}

// placesInFiles leaves out a value that holds a YAML anchor, since other values may be made from it.
func placesInFiles(layers []values.Layer, path unused.Path) []spec.Position {
	var places []spec.Position
	for _, layer := range layers {
		if layer.Node.Text == nil || !path.IsIn(layer.Table) {
			continue
		}
		node := layer.Node
		at := layer.Node.Text.Position(0)
		for _, key := range path {
			if node.YAML == nil || node.YAML.Kind != yaml.MappingNode {
				break
			}
			pairs, _ := node.Pairs(values.LastDuplicateWins) // the layer has been read by the same call
			if i := slices.IndexFunc(pairs, func(pair values.Pair) bool { return pair.Key.YAML.Value == key }); i >= 0 {
				node = pairs[i].Value
				at = pairs[i].Key.Text.Position(pairs[i].Key.YAML.Line)
			} else {
				node.YAML = nil
			}
		}
		if node.YAML == nil || !holdsAnchor(node.YAML) {
			places = append(places, at)
		}
	}
	return places
}

func holdsAnchor(node *yaml.Node) bool {
	return node.Anchor != "" || slices.ContainsFunc(node.Content, holdsAnchor)
}

func placesInSetItems(items []values.Origin, path unused.Path) []spec.Position {
	var places []spec.Position
	for _, item := range items {
		if strings.HasPrefix(item.Path+".", path.String()+".") && !slices.Contains(places, item.Settings[0].Source) {
			places = append(places, item.Settings[0].Source)
		}
	}
	return places
}
