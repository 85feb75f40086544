package inspect

import (
	"context"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/helmright/helmright/pkg/internal/helmfile"
	"github.com/helmright/helmright/pkg/internal/helmfile/values"
)

// Build prints each release file with its parts, bases and templates worked in.
// With embed, the content of values files takes the place of their paths.
func (in *Inspector) Build(ctx context.Context, embed bool) error {
	if err := in.useLockedVersions(in.Files.Matched); err != nil {
		return err
	}
	files, err := in.Files.Build(ctx, embed)
	if err != nil {
		return err
	}
	for _, file := range files {
		text, err := in.forScripts().builtYAML(file.Document)
		if err != nil {
			return fmt.Errorf("%s: %w", file.Path, err)
		}
		if _, err := fmt.Fprintf(in.Out, "---\n#  Source: %s\n\n%s", printable(file.Path), text); err != nil {
			return err
		}
	}
	return nil
}

func (in *Inspector) builtYAML(document any) (string, error) {
	node, err := in.masked(document, helmfile.BuildMask)
	if err != nil {
		return "", err
	}
	in.hideCredentials(node, "")
	return values.Marshal(node)
}

// sourceKeys are those whose text, or whose list's, may be a URL. A map in their place is data, and is left as it is.
var sourceKeys = []string{
	"chart", "chartPath", "url", "path", "bases", "values", "valuesTemplate", "secrets",
	"jsonPatches", "strategicMergePatches", "transformers", "filename", "kustomize",
}

func (in *Inspector) hideCredentials(node *yaml.Node, key string) {
	switch isSource := slices.Contains(sourceKeys, key); {
	case node.Kind == yaml.ScalarNode && isSource:
		if text := in.showSource(node.Value); text != node.Value {
			node.SetString(text)
		}
	case node.Kind == yaml.SequenceNode:
		for _, item := range node.Content {
			in.hideCredentials(item, key)
		}
	case node.Kind == yaml.MappingNode && !isSource && key != "renderedvalues":
		for pair := range slices.Chunk(node.Content, 2) {
			// The keys under templates and environments are the user's own names.
			if key == "templates" || key == "environments" {
				in.hideCredentials(pair[1], "")
			} else {
				in.hideCredentials(pair[1], pair[0].Value)
			}
		}
	}
}
