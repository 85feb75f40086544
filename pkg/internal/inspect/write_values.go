package inspect

import (
	"context"
	"fmt"
	"os"

	"github.com/helmright/helmright/pkg/internal/helmfile/textfile"
	"github.com/helmright/helmright/pkg/internal/helmfile/values"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// WriteValues writes each release's merged values to the file that pathTemplate names.
func (in *Inspector) WriteValues(ctx context.Context, pathTemplate string, concurrency int) error {
	releases, err := in.installed()
	if err != nil {
		return err
	}
	paths := make([]string, len(releases))
	owners := map[string]*spec.Release{}
	for i, release := range releases {
		path, err := in.Files.OutputPath(ctx, release, pathTemplate, "")
		if err != nil {
			return fmt.Errorf("--output-file-template: %w", err)
		}
		// A device such as /dev/stdout takes any number of them.
		if other := owners[path]; other != nil && !isDevice(path) {
			return fmt.Errorf("the values of %s and %s would both go to %s; "+
				"tell them apart in --output-file-template, such as by {{ .Release.Namespace }}",
				other.ID, release.ID, textfile.Display(path))
		}
		paths[i] = path
		owners[path] = release
	}
	texts, err := forEachRelease(ctx, releases, concurrency, func(release *spec.Release) (string, error) {
		table, err := in.Files.ValuesFile(ctx, release)
		if err != nil {
			return "", err
		}
		return values.Marshal(table)
	})
	if err != nil {
		return err
	}
	for i, path := range paths {
		in.Log.Info("Writing values file " + textfile.Display(path))
		// Without a render, nothing says which values go into a Secret.
		if err := writePrivateFile(path, []byte(texts[i])); err != nil {
			return err
		}
	}
	return nil
}

func isDevice(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular()
}
