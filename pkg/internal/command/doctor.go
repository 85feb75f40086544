package command

import (
	"cmp"
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/helmfile"
)

type doctorOptions struct {
	pipelineFlags
	model helmfile.Model
}

func (o *doctorOptions) define() *cobra.Command {
	cmd := &cobra.Command{
		Short: "Show the diff, always with secrets masked",
		Long: `helmfile's doctor has a language model review the diff, and without a model it is diff.
helmright asks no model. If one is configured, doctor fails, so that no pipeline takes the diff for reviewed.`,
		Example: "  helmright doctor --context 5",
	}
	flags := cmd.Flags()
	o.diff.formatFlag = diffOutputFlag
	o.addTo(cmd)
	o.addComparing(cmd)
	flags.StringVar(&o.model.Name, "llm-model", "", "`name` of a language model; with an API key, doctor fails")
	flags.StringVar(&o.model.APIKey, "llm-api-key", "", "API `key` of a language model; with a model's name, doctor fails")
	const noModel = "helmright asks no language model"
	addNoEffectFlags(flags,
		noEffectFlag{name: "llm-base-url", takesValue: true, reason: noModel},
		noEffectFlag{name: "llm-max-tokens", takesValue: true, reason: noModel},
		noEffectFlag{name: "llm-timeout", takesValue: true, reason: noModel},
		noEffectFlag{name: "force", reason: noModel},
		noEffectFlag{name: "output", takesValue: true, reason: noModel + ". --diff-output and --report choose the forms of what it prints"},
	)
	markNoEffect(flags.Lookup(showSecretsFlag), "doctor always masks secrets")
	return cmd
}

func (o *doctorOptions) run(ctx context.Context, s *session, _ []string) error {
	o.releases.overrides.Model = &helmfile.Model{
		Name: cmp.Or(o.model.Name, os.Getenv("HELMFILE_LLM_MODEL")), APIKey: cmp.Or(o.model.APIKey, os.Getenv("HELMFILE_LLM_API_KEY")),
	}
	return o.runFiles(ctx, s)
}
