package command

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"gopkg.in/yaml.v3"

	"github.com/helmright/helmright/pkg/internal/helmfile/values"
)

func (a *app) buildCommand() *cobra.Command {
	var embed bool
	cmd := &cobra.Command{
		Use:     "build",
		Short:   "Print each release file with its parts, bases and templates worked in",
		Example: "  helmright -e production build --embed-values",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx := cmd.Context()
			if err := a.loadFiles(ctx, cmd); err != nil {
				return err
			}
			if err := a.withPrepared(ctx, &a.loaded.State, func() error { return a.build(ctx, embed) }); err != nil {
				return err
			}
			return a.checkMatch(a.loaded.Matched)
		},
	}
	cmd.Flags().BoolVar(&embed, "embed-values", false, "put the content of values and secrets files in place of their paths")
	a.addShowSecrets(cmd)
	return cmd
}

func (a *app) build(ctx context.Context, embed bool) error {
	if err := a.useLockedVersions(a.loaded.Matched); err != nil {
		return err
	}
	files, err := a.loaded.Build(ctx, embed)
	if err != nil {
		return err
	}
	for _, file := range files {
		text, err := a.builtYAML(file.Document)
		if err != nil {
			return fmt.Errorf("%s: %w", file.Path, err)
		}
		if _, err := fmt.Fprintf(a.Out, "---\n#  Source: %s\n\n%s", printable(file.Path), text); err != nil {
			return err
		}
	}
	return nil
}

func (a *app) builtYAML(document any) (string, error) {
	node, err := a.masked(document)
	if err != nil {
		return "", err
	}
	a.hideCredentials(node, "")
	return values.Marshal(node)
}

// sourceKeys are those whose text, or whose list's, may be a URL. A map in their place is data, and is left as it is.
var sourceKeys = []string{
	"chart", "chartPath", "url", "path", "bases", "values", "valuesTemplate", "secrets",
	"jsonPatches", "strategicMergePatches", "transformers", "filename", "kustomize",
}

func (a *app) hideCredentials(node *yaml.Node, key string) {
	switch isSource := slices.Contains(sourceKeys, key); {
	case node.Kind == yaml.ScalarNode && isSource:
		if text := a.showSource(node.Value); text != node.Value {
			node.SetString(text)
		}
	case node.Kind == yaml.SequenceNode:
		for _, item := range node.Content {
			a.hideCredentials(item, key)
		}
	case node.Kind == yaml.MappingNode && !isSource && key != "renderedvalues":
		for pair := range slices.Chunk(node.Content, 2) {
			// The user names templates and environments, so there a key says nothing.
			if key == "templates" || key == "environments" {
				a.hideCredentials(pair[1], "")
			} else {
				a.hideCredentials(pair[1], pair[0].Value)
			}
		}
	}
}

func (a *app) maskedYAML(value any) (string, error) {
	node, err := a.masked(value)
	if err != nil {
		return "", err
	}
	return values.Marshal(node)
}
