package command

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/inspect"
)

type templateOptions struct {
	inspect.TemplateOptions
	releases releaseFlags
	validate bool
}

func (o *templateOptions) define() *cobra.Command {
	cmd := &cobra.Command{
		Short: "Print the objects of the releases, without a cluster",
		Long:  "Print the objects of the releases, without a cluster. Secrets are printed as they are.",
		Example: `  # Everything for production, CRDs included
  helmright -e production template --include-crds

  # A folder for each release
  helmright template --output-dir-template 'rendered/{{ .Release.Name }}'`,
	}
	flags := cmd.Flags()
	o.releases.addRendering(flags)
	o.releases.addPostRenderer(flags)
	flags.StringVar(&o.releases.overrides.TemplateArgs, "template-args", "",
		"`flags` of helm template to translate, instead of helmDefaults.templateArgs")
	flags.StringVar(&o.releases.overrides.KubeVersion, "kube-version", "", "Kubernetes `version` that charts see, instead of kubeVersion")
	flags.BoolVar(&o.releases.overrides.NoHooks, "no-hooks", false, "leave out the charts' hooks")
	flags.BoolVar(&o.IncludeCRDs, "include-crds", false, "also print the charts' crds/ folders")
	flags.BoolVar(&o.SkipTests, "skip-tests", false, "leave out the charts' test hooks")
	flags.BoolVar(&o.validate, "validate", false, "render against the cluster, with its APIs and with lookup")
	flags.BoolVar(&o.IsUpgrade, "is-upgrade", false, "let charts see .Release.IsUpgrade instead of .Release.IsInstall")
	flags.StringArrayVar(&o.ShowOnly, "show-only", nil, "print only what this `template` of each chart gives (repeatable)")
	flags.StringVar(&o.OutputDir, "output-dir", "", "write files under this `folder` instead of printing")
	flags.StringVar(&o.OutputDirTemplate, "output-dir-template", "",
		"`template` of each release's folder (default "+inspect.DefaultOutputDirTemplate+")")
	flags.BoolVar(&o.ReleaseName, "release-name", false, "put the files in one more folder, named after the release")
	addSkipSecretsFlag(flags)
	addOfflineConcurrencyFlag(flags, &o.Concurrency)
	addNoEffectFlags(flags, skipCleanupFlag)
	return cmd
}

func (o *templateOptions) run(ctx context.Context, s *session, _ []string) error {
	if skips, _ := s.skipsSecrets(); skips && o.validate {
		return errors.New("--validate reaches a cluster, and --skip-secrets is only for looking at the files; leave one of them out")
	}
	return s.withInspector(ctx, o.releases, func(in *inspect.Inspector) error {
		if o.validate {
			o.LiveRender = s.deployer().Render
		}
		return in.Template(ctx, o.TemplateOptions)
	})
}
