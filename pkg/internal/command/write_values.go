package command

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/helmfile/textfile"
	"github.com/helmright/helmright/pkg/internal/helmfile/values"
	"github.com/helmright/helmright/pkg/internal/spec"
)

func (a *app) writeValuesCommand() *cobra.Command {
	var pathTemplate string
	var concurrency int
	cmd := &cobra.Command{
		Use:     "write-values",
		Short:   "Write each release's merged values to a file",
		Long:    "Write each release's merged values to a file that only you can read. Secrets are written as they are.",
		Example: "  helmright -e production write-values --output-file-template 'values/{{ .Release.Name }}.yaml'",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.loadAndPrepare(cmd, func(releases []*spec.Release) error {
				return a.writeValues(cmd.Context(), releases, pathTemplate, concurrency)
			})
		},
	}
	cmd.Flags().StringVar(&pathTemplate, "output-file-template", "{{ .State.BaseName }}-{{ .State.AbsPathSHA1 }}/{{ .Release.Name }}.yaml", "`template` of each file's path")
	addOfflineConcurrency(cmd, &concurrency)
	return cmd
}

func (a *app) writeValues(ctx context.Context, releases []*spec.Release, pathTemplate string, concurrency int) error {
	paths, owners := make([]string, len(releases)), map[string]*spec.Release{}
	for i, release := range releases {
		path, err := a.loaded.OutputPath(ctx, release, pathTemplate, "")
		if err != nil {
			return fmt.Errorf("--output-file-template: %w", err)
		}
		// A device such as /dev/stdout takes any number of them.
		if other := owners[path]; other != nil && !isDevice(path) {
			return fmt.Errorf("the values of %s and %s would both go to %s; tell them apart in --output-file-template, such as by {{ .Release.Namespace }}",
				other.ID, release.ID, textfile.Display(path))
		}
		paths[i], owners[path] = path, release
	}
	texts, err := forEachRelease(ctx, releases, concurrency, func(release *spec.Release) (string, error) {
		table, err := a.loaded.ValuesFile(ctx, release)
		if err != nil {
			return "", err
		}
		return values.Marshal(table)
	})
	if err != nil {
		return err
	}
	for i, path := range paths {
		a.log.Info("Writing values file " + textfile.Display(path))
		if err := writeOutputFile(path, []byte(texts[i]), 0o600); err != nil {
			return err
		}
	}
	return nil
}

func isDevice(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular()
}
