package command

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/helmfile/textfile"
	"github.com/helmright/helmright/pkg/internal/spec"
)

const defaultOutputDirTemplate = "{{ .OutputDir }}/{{ .State.BaseName }}-{{ .State.AbsPathSHA1 }}-{{ .Release.Name }}"

type templateFlags struct {
	includeCRDs, skipTests, validate, isUpgrade bool
	releaseName                                 bool
	showOnly                                    []string
	outputDir, outputDirTemplate                string
	concurrency                                 int
}

func (a *app) templateCommand() *cobra.Command {
	var options templateFlags
	cmd := &cobra.Command{
		Use:   "template",
		Short: "Print the objects of the releases, without a cluster",
		Long:  "Print the objects of the releases, without a cluster. Secrets are printed as they are.",
		Example: `  # Everything for production, CRDs included
  helmright -e production template --include-crds

  # A folder for each release
  helmright template --output-dir-template 'rendered/{{ .Release.Name }}'`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.loadAndPrepare(cmd, func(releases []*spec.Release) error { return a.template(cmd.Context(), releases, options) })
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&options.includeCRDs, "include-crds", false, "also print the charts' crds/ folders")
	flags.BoolVar(&options.skipTests, "skip-tests", false, "leave out the charts' test hooks")
	flags.BoolVar(&options.validate, "validate", false, "render against the cluster, with its APIs and with lookup")
	flags.BoolVar(&options.isUpgrade, "is-upgrade", false, "let charts see .Release.IsUpgrade instead of .Release.IsInstall")
	flags.StringArrayVar(&options.showOnly, "show-only", nil, "print only what this `template` of each chart gives (repeatable)")
	flags.StringVar(&options.outputDir, "output-dir", "", "write files under this `folder` instead of printing")
	flags.StringVar(&options.outputDirTemplate, "output-dir-template", "", "`template` of each release's folder (default "+defaultOutputDirTemplate+")")
	flags.BoolVar(&options.releaseName, "release-name", false, "put the files in one more folder, named after the release")
	addOfflineConcurrency(cmd, &options.concurrency)
	return cmd
}

// template prints nothing unless every release renders: half of the objects must not be piped on as if they were all.
func (a *app) template(ctx context.Context, releases []*spec.Release, options templateFlags) error {
	if options.validate && options.isUpgrade {
		a.log.Warn("--is-upgrade has no effect with --validate, which renders a first install. `helmright diff` renders the upgrade.")
	}
	requestFor := a.offlineRequests()
	render := func(release *spec.Release) (*helm.Rendered, error) {
		if options.validate {
			return a.liveRender(ctx, release)
		}
		request, err := requestFor(ctx, release)
		if err != nil {
			return nil, err
		}
		request.Install = !options.isUpgrade
		return helm.Template(ctx, request)
	}
	all, err := forEachRelease(ctx, releases, options.concurrency, func(release *spec.Release) ([]helm.Document, error) {
		rendered, err := render(release)
		if err != nil {
			return nil, err
		}
		return rendered.Documents(helm.Selection{
			CRDs: options.includeCRDs, Hooks: !release.Options.NoHooks, Tests: !options.skipTests, Only: options.showOnly,
		})
	})
	if err != nil {
		return err
	}
	if options.outputDir != "" || options.outputDirTemplate != "" {
		return a.writeTemplates(ctx, releases, all, options)
	}
	if options.releaseName {
		a.log.Warn("--release-name has no effect without --output-dir.")
	}
	out := bufio.NewWriter(a.Out)
	for _, documents := range all {
		for _, document := range documents {
			fmt.Fprintf(out, "---\n%s\n", document.Text)
		}
	}
	return out.Flush()
}

func (a *app) writeTemplates(ctx context.Context, releases []*spec.Release, all [][]helm.Document, options templateFlags) error {
	var paths []string
	contents := map[string][]byte{}
	for i, release := range releases {
		dir, err := a.loaded.OutputPath(ctx, release, cmp.Or(options.outputDirTemplate, defaultOutputDirTemplate), options.outputDir)
		if err != nil {
			return fmt.Errorf("--output-dir-template: %w", err)
		}
		if options.releaseName {
			dir = filepath.Join(dir, release.Name)
		}
		for _, document := range all[i] {
			name := filepath.FromSlash(document.Source)
			if !filepath.IsLocal(name) {
				name = "manifest.yaml"
			}
			path := filepath.Join(dir, name)
			if contents[path] == nil {
				paths = append(paths, path)
			}
			contents[path] = fmt.Appendf(contents[path], "---\n%s\n", document.Text)
		}
	}
	for _, path := range paths {
		if err := writeOutputFile(path, contents[path], 0o644); err != nil {
			return err
		}
		a.log.Info("wrote " + textfile.Display(path))
	}
	return nil
}

func writeOutputFile(path string, content []byte, mode os.FileMode) error {
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, content, mode))
}
