package command

import (
	"context"
	"fmt"
	"log/slog"
	"sync"

	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/deploy"
	"github.com/helmright/helmright/pkg/internal/helmfile"
	"github.com/helmright/helmright/pkg/internal/helmfile/textfile"
	"github.com/helmright/helmright/pkg/internal/inspect"
	"github.com/helmright/helmright/pkg/internal/kube/kubeconfig"
	"github.com/helmright/helmright/pkg/internal/redact"
	"github.com/helmright/helmright/pkg/internal/source/cache"
	"github.com/helmright/helmright/pkg/internal/source/charts"
	"github.com/helmright/helmright/pkg/internal/source/remote"
	"github.com/helmright/helmright/pkg/internal/source/secrets"
	"github.com/helmright/helmright/pkg/internal/ui"
)

// session is what one run works with: its streams, its console, and where it gets charts, secrets and files.
// It holds no command's options.
type session struct {
	streams Streams
	// out is standard output. Write to it, and not to streams.Out.
	out        *checkedWriter
	backends   Backends
	global     globalFlags
	masker     *redact.Masker
	files      textfile.Reader
	kubeconfig kubeconfig.Files
	// sources touches neither the disk nor the network until it is used.
	sources func() *sources
	// deployer is first called after loading, since a release file may name the kubeconfig.
	deployer func() *deploy.Deployer

	// start sets the rest.
	command command
	cmd     *cobra.Command
	console *ui.Console
	log     *slog.Logger
}

type sources struct {
	cache   *cache.Cache
	charts  *charts.Resolver
	secrets *secrets.Store
	remote  *remote.Fetcher
}

func newSession(streams Streams, backends Backends) *session {
	s := &session{streams: streams, out: &checkedWriter{to: streams.Out}, backends: backends, masker: redact.New(),
		log: slog.New(slog.DiscardHandler)}
	s.kubeconfig.Explicit = func() string { return s.global.kubeconfig }
	s.sources, s.deployer = sync.OnceValue(s.newSources), sync.OnceValue(s.newDeployer)
	return s
}

// start opens the console, once the command's flags are parsed.
func (s *session) start(c command, cmd *cobra.Command) error {
	s.command, s.cmd = c, cmd
	if err := s.global.resolve(cmd.Flags()); err != nil {
		return err
	}
	s.revealIfAsked()
	s.console = ui.NewConsole(s.out, s.streams.Err, s.masker, ui.Options{
		Quiet: s.global.quiet, Debug: s.global.debug, Form: reportForm(cmd.Flags()),
		Out: s.outputScreen(), Err: s.global.screen(s.streams.Err),
	})
	s.log = s.console.Logger()
	if s.backends.RedirectLog != nil {
		s.backends.RedirectLog(helmLog{s.log})
	}
	s.warnOfDroppedEnvironments()
	if cmd.Flags().Changed("interactive") && !c.mode.asks {
		s.log.Warn("--interactive has no effect on " + c.name + ".")
	}
	s.applyDiffVariables()
	return s.checkContextFlag(c.mode.cluster == writes)
}

func (s *session) revealIfAsked() {
	if show, _ := s.cmd.Flags().GetBool(showSecretsFlag); show && s.cmd.Flags().Lookup(showSecretsFlag).Annotations[noEffectReason] == nil {
		s.masker.Reveal()
	}
}

// close removes fetched files, and prints err, if any.
func (s *session) close(err error) {
	// The console is not open after a bad flag.
	if s.console == nil {
		s.console = ui.NewConsole(s.out, s.streams.Err, s.masker, ui.Options{Err: s.global.screen(s.streams.Err)})
	}
	if err := s.sources().remote.Close(); err != nil {
		s.log.Warn(fmt.Sprintf("Fetched files are left behind: %v.", err))
	}
	if err := s.kubeconfig.Close(); err != nil {
		s.log.Warn(fmt.Sprintf("Temporary files are left behind: %v.", err))
	}
	s.console.Close()
	s.console.Error(err)
}

func (s *session) newSources() *sources {
	from := &sources{
		cache:   &cache.Cache{Dir: cache.DefaultDir(), Log: s.log},
		secrets: &secrets.Store{Backend: s.backends.Secrets, Masker: s.masker, InContext: s.kubeconfig.Reference},
	}
	from.secrets.Skip, from.secrets.MaySkip = s.skipsSecrets()
	from.remote = &remote.Fetcher{Get: s.backends.Remote, Cache: from.cache, Log: s.log, Retries: s.global.retries()}
	from.charts = &charts.Resolver{
		Cache: from.cache, Log: s.log, Mask: s.masker.Add, HoldsSecret: s.masker.HoldsExternal,
		Secret: from.secrets.Fetch, Remote: from.remote.Fetch, Retries: s.global.retries(),
	}
	return from
}

func (s *session) newDeployer() *deploy.Deployer {
	d := &deploy.Deployer{
		Clusters: deploy.NewClusters(s.global.kubeconfig, "helmright/"+ownVersion(), s.log, s.masker),
		Charts:   s.sources().charts, Console: s.console, Log: s.log, Masker: s.masker, Environ: s.kubeconfig.Environ,
	}
	ask := func(ctx context.Context, question string) (bool, error) {
		return s.console.Confirm(ctx, s.streams.In, question)
	}
	if s.global.interactive && s.command.mode.asks {
		d.Confirm = ask
	}
	if ui.Attended(s.streams.In, s.streams.Err) {
		d.ConfirmLoss = ask
	}
	return d
}

func (s *session) inspector(files *helmfile.Result) *inspect.Inspector {
	return &inspect.Inspector{
		Files: files, Charts: s.sources().charts, Out: s.out, Console: s.console, Log: s.log, Masker: s.masker, Kubeconfig: s.global.kubeconfig,
	}
}
