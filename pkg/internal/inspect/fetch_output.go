package inspect

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/helmright/helmright/pkg/internal/helmfile/values"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// printFetchedReleaseFile prints the release file as `build` does, with each chart replaced by the folder that it was unpacked into.
func (in *Inspector) printFetchedReleaseFile(ctx context.Context, folders map[*spec.Release]string) error {
	files, err := in.Files.Build(ctx, false)
	if err != nil {
		return err
	}
	var document yaml.Node
	if err := document.Encode(files[0].Document); err != nil {
		return err
	}
	// What is left is a release file, into which bases and templates are already worked.
	removeKeys(&document, "filepath", "renderedvalues", "bases", "templates", "defaultInherit", "chart")
	for i, entry := range valueNode(&document, "releases").Content {
		removeKeys(entry, "inherit")
		release := in.Files.Matched[i]
		if folder, ok := folders[release]; ok {
			pointAtFolder(entry, release, folder)
		}
	}
	text, err := values.Marshal(&document)
	if err != nil {
		return err
	}
	// A masked value would be deployed as it is.
	if in.Masker.OfSources().Mask(text) != text {
		return errors.New("the release file holds secret values once it is rendered; --show-secrets prints it all the same")
	}
	_, err = fmt.Fprint(in.Out, text)
	return err
}

// pointAtFolder also drops the keys whose work the fetch has done.
func pointAtFolder(entry *yaml.Node, release *spec.Release, folder string) {
	if absolute, err := filepath.Abs(folder); err == nil && !filepath.IsAbs(folder) {
		if relative, err := filepath.Rel(release.Chart.Dir, absolute); err == nil {
			folder = "./" + filepath.ToSlash(relative)
		}
	}
	removeKeys(entry, "chartPath", "directory", "dependencies", "forceGoGetter", "verifyTemplate")
	valueNode(entry, "chart").SetString(folder)
	if release.Chart.Verify {
		*valueNode(entry, "verify") = yaml.Node{Kind: yaml.ScalarNode, Value: "false"}
	}
}

// valueNode returns the value of a mapping's key, which it adds if need be.
func valueNode(mapping *yaml.Node, key string) *yaml.Node {
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].Value == key {
			return pair[1]
		}
	}
	value := &yaml.Node{Kind: yaml.ScalarNode}
	mapping.Content = append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, value)
	return value
}

func removeKeys(mapping *yaml.Node, keys ...string) {
	var kept []*yaml.Node
	for pair := range slices.Chunk(mapping.Content, 2) {
		if !slices.Contains(keys, pair[0].Value) {
			kept = append(kept, pair...)
		}
	}
	mapping.Content = kept
}
