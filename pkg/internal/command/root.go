// Package command is the command line: flags in, one call down, the result out. table.go lists the
// commands, each of which has a file, and the flags_ files hold the groups of flags that they share.
// The work itself is done by deploy and inspect. Only this package chooses exit codes.
package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/deploy"
	"github.com/helmright/helmright/pkg/internal/source/remote"
	"github.com/helmright/helmright/pkg/internal/source/secrets"
	"github.com/helmright/helmright/pkg/internal/tracing"
)

// Streams are the standard streams of a run.
type Streams struct {
	In  io.Reader
	Out io.Writer
	Err io.Writer
}

// Backends are what only the program provides.
// Without one of the heavy libraries, whatever needs it fails with a message that says so.
type Backends struct {
	// Secrets wraps sops and vals.
	Secrets secrets.Backend
	// Remote wraps go-getter.
	Remote remote.Getter
	// ExportTrace wraps OpenTelemetry's SDK. Its console exporter writes to the given writer.
	ExportTrace func(context.Context, tracing.Trace, io.Writer) error
	// RedirectLog, if set, is given a writer for what Helm prints to the process's standard logger.
	RedirectLog func(io.Writer)
}

// Run carries out one command line and returns its exit code.
func Run(ctx context.Context, args []string, streams Streams, backends Backends) int {
	s := newSession(streams, backends)
	root := rootCommand(s)
	root.SetArgs(append([]string{}, args...))
	err := root.ExecuteContext(ctx)
	code := exitCode(err)
	if lost := s.out.failure(); lost != nil {
		code = exitFailure
		if !errors.Is(err, lost) {
			err = errors.Join(err, fmt.Errorf("the output is incomplete: %w", lost))
		}
	}
	s.close(deploy.Unreported(err))
	return code
}

func rootCommand(s *session) *cobra.Command {
	root := &cobra.Command{
		Use:   "helmright",
		Short: "Bring every Helm release to what a helmfile says, or say why not",
		Example: `  # See what would change, then change it
  helmright diff
  helmright -e production -l name=api apply`,
		Version:       ownVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(s.streams.In)
	root.SetOut(s.out)
	root.SetErr(s.streams.Err)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if strings.HasSuffix(err.Error(), "unknown flag: --dry-run") && cmd.Flags().Lookup("drift") != nil {
			return fmt.Errorf("%w; `helmright diff` shows what would change, and changes nothing", err)
		}
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})

	s.global.addTo(root.PersistentFlags())
	s.completeGlobalFlags(root)
	for _, c := range commandTable() {
		c.addTo(root, s)
	}
	arrangeHelp(root, s.streams.Out)
	return root
}
