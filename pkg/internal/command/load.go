package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/helmright/helmright/pkg/internal/helmfile"
	"github.com/helmright/helmright/pkg/internal/helmfile/helmflags"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// fileFlags is embedded in app, and holds what the command line says of the release files.
type fileFlags struct {
	fileRequest  helmfile.Request
	allowNoMatch bool
	skipNeeds    bool
	// skipPrepare leaves out the prepare and cleanup hooks.
	skipPrepare bool
	// loaded is set by load.
	loaded *helmfile.Result
}

func (a *app) addFileFlags(flags *pflag.FlagSet) {
	request := &a.fileRequest
	flags.StringVarP(&request.Path, "file", "f", "", "release file, folder or URL, or - for standard input (default helmfile.yaml, helmfile.yaml.gotmpl or helmfile.d)")
	flags.StringVarP(&request.Environment, "environment", "e", "", `environment to use (default "default")`)
	flags.StringArrayVarP(&request.Selectors, "selector", "l", nil, "select releases by `label`: name=api or tier!=db; a comma means and, a second -l means or")
	flags.StringVarP(&request.Namespace, "namespace", "n", "", "put every release in this namespace")
	flags.StringVar(&request.KubeContext, "kube-context", "", "put every release in this context of the kubeconfig")
	flags.StringVarP(&request.Chart, "chart", "c", "", "use this chart for every release")
	flags.StringArrayVar(&request.StateFiles, "state-values-file", nil, "read .Values for the release file from this `file` (repeatable)")
	flags.StringArrayVar(&request.StateSets, "state-values-set", nil, "set .Values for the release file: `key=value`[,key=value] (repeatable)")
	flags.StringArrayVar(&request.StateStrings, "state-values-set-string", nil, "as --state-values-set, but `key=value` always sets text")
	flags.BoolVar(&request.Sequential, "sequential-helmfiles", false, "finish each file of a folder before starting the next")
	flags.BoolVar(&request.Overrides.SkipDeps, "skip-deps", false, "do not fetch the dependencies of local charts")
	flags.BoolVar(&request.Overrides.SkipRefresh, "skip-refresh", false, "use repository indexes from the cache without asking for newer ones")
	flags.BoolVar(&a.allowNoMatch, "allow-no-matching-release", false, "exit 0 instead of 3 if no release matches")
	flags.Bool("oci-plain-http", false, "reach OCI registries without TLS")
	passToHelm(flags, "oci-plain-http", "plain-http")
	addIdleGlobalFlags(flags)
	a.completeFileFlags(flags)
}

// request completes the flags from helmfile's environment variables.
func (a *app) request(cmd *cobra.Command) helmfile.Request {
	request := a.fileRequest
	request.Path = cmp.Or(request.Path, os.Getenv("HELMFILE_FILE_PATH"))
	request.Environment = cmp.Or(request.Environment, os.Getenv("HELMFILE_ENVIRONMENT"))
	request.Namespace = cmp.Or(request.Namespace, os.Getenv("HELMFILE_NAMESPACE"))
	request.KubeContext = cmp.Or(request.KubeContext, os.Getenv("HELMFILE_KUBE_CONTEXT"))
	request.Command = cmd.Name()
	request.Inspect = slices.Contains([]string{"list", "build", "print-env", "write-values", "deps", "repos", "fetch"}, cmd.Name())
	request.Needs.Require = cmd.Flags().Changed("skip-needs") && !a.skipNeeds
	if transitive, _ := cmd.Flags().GetBool("include-transitive-needs"); transitive {
		request.Needs.Include = true
	}
	request.Overrides.Flags = flagsForHelm(cmd.Flags())
	return request
}

func (a *app) loader() helmfile.Loader {
	return helmfile.Loader{Log: a.log, Secrets: a.secrets(), Remote: a.remote(), Mask: a.masker.Add, Stdin: a.In}
}

// load reads and checks the release files, and selects releases. If none is selected it returns the
// state all the same, with an error that exits 3 unless --allow-no-matching-release is given.
func (a *app) load(ctx context.Context, cmd *cobra.Command) (*spec.State, error) {
	if err := a.loadFiles(ctx, cmd); err != nil {
		return nil, err
	}
	return &a.loaded.State, a.checkMatch(a.loaded.Selected)
}

// loadFiles is load for a command that has something to say even of no releases.
func (a *app) loadFiles(ctx context.Context, cmd *cobra.Command) (err error) {
	a.warnOfIdleSettings(cmd.Flags())
	if a.loaded, err = a.loader().Load(ctx, a.request(cmd)); err != nil {
		return err
	}
	a.charts().Declare(a.loaded.Repositories)
	return a.forwardFlags(cmd, a.loaded.Forwards)
}

func (a *app) checkMatch(matched []*spec.Release) error {
	if len(matched) > 0 {
		return nil
	}
	err := a.loaded.NoMatch(a.fileRequest.Selectors)
	if a.allowNoMatch {
		a.log.Warn(err.Error())
		return nil
	}
	return &exitError{code: exitNoMatch, err: err}
}

// forwardFlags gives raw Helm flags to their namesakes among the command's own. Those on the command line win.
func (a *app) forwardFlags(cmd *cobra.Command, forwards []helmflags.Forward) error {
	var errs []error
	for _, forward := range forwards {
		flag := cmd.Flags().Lookup(forward.Name)
		switch {
		case flag == nil:
			a.log.Warn(fmt.Sprintf("--%s in %s has no effect on %s.", forward.Name, forward.Origin.Name, cmd.Name()))
		case flag.Changed && forward.Name == "kubeconfig":
			if given, _ := filepath.Abs(a.kubeconfig); given != forward.Value {
				errs = append(errs, fmt.Errorf("%s names another kubeconfig than the command line does; leave one of them out", forward.Origin))
			}
		case !flag.Changed:
			if err := flag.Value.Set(forward.Value); err != nil {
				errs = append(errs, fmt.Errorf("%s: --%s: %w", forward.Origin, forward.Name, err))
			}
		}
	}
	if a.showSecrets {
		a.masker.Reveal()
	}
	return errors.Join(errs...)
}

// loadAndPrepare is how the commands that need no cluster start. work does not run if nothing is selected.
func (a *app) loadAndPrepare(cmd *cobra.Command, work func(releases []*spec.Release) error) error {
	state, err := a.load(cmd.Context(), cmd)
	if err != nil || len(state.Selected) == 0 {
		return err
	}
	ordered, err := spec.Sort(state.Selected)
	if err != nil {
		return err
	}
	return a.withPrepared(cmd.Context(), state, func() error {
		return work(slices.DeleteFunc(ordered, func(release *spec.Release) bool { return !release.Installed }))
	})
}

func (a *app) fileCommands() []*cobra.Command {
	commands := []*cobra.Command{
		a.templateCommand(), a.listCommand(), a.buildCommand(), a.lintCommand(), a.writeValuesCommand(),
		a.showDAGCommand(), a.printEnvCommand(), a.explainCommand(), a.initCommand(),
	}
	for _, cmd := range commands {
		a.addReleaseFlags(cmd)
		cmd.ValidArgsFunction = cobra.NoFileCompletions
	}
	return commands
}
