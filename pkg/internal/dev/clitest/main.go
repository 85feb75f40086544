package clitest

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"testing"

	"github.com/helmright/helmright/pkg/internal/command"
	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

// asProgram is the variable that makes a test binary act as helmright.
const asProgram = "HELMRIGHT_TEST_AS_PROGRAM"

var testBinary, _ = os.Executable()

// Main runs a package's tests, and stops the clusters that they started. Call it from TestMain.
func Main(m *testing.M) int {
	if os.Getenv(asProgram) != "" {
		ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
		defer stop()
		return run(ctx, os.Args[1:], command.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr})
	}
	home, err := os.MkdirTemp("", "helmright-home-")
	if err == nil {
		defer os.RemoveAll(home)
		// Most of these tests wait for a Lease or a Job, so the number of CPUs is no measure for them.
		err = errors.Join(isolate(home), flag.Set("test.parallel", "12"))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return testcluster.Main(m)
}

// isolate keeps the developer's own clusters, caches and Helm settings from the tests.
func isolate(home string) error {
	var errs []error
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if prefix, _, _ := strings.Cut(name, "_"); prefix == "HELM" || prefix == "HELMFILE" || prefix == "HELMRIGHT" {
			errs = append(errs, os.Unsetenv(name))
		}
	}
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"} {
		errs = append(errs, os.Setenv(name, home))
	}
	return errors.Join(append(errs, os.Setenv("KUBECONFIG", os.DevNull))...)
}

func run(ctx context.Context, args []string, streams command.Streams) int {
	return command.Run(ctx, args, streams, command.Backends{Secrets: echoStore{}})
}

// RunOffline runs a command line in dir, with no kubeconfig, no secret store and a cache of its own.
// It changes the working directory, so the test cannot be parallel.
func RunOffline(t *testing.T, dir, stdin string, args ...string) (stdout, stderr string, code int) {
	t.Helper()
	t.Chdir(dir)
	t.Setenv("KUBECONFIG", os.DevNull)
	t.Setenv("HELMFILE_CACHE_HOME", t.TempDir())
	var out, errs strings.Builder
	code = command.Run(t.Context(), args, command.Streams{In: strings.NewReader(stdin), Out: &out, Err: &errs}, command.Backends{})
	return out.String(), errs.String(), code
}
