package clitest

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

// Shell runs command lines as a user would type them, with helmright and Helm 3 on PATH.
type Shell struct {
	// Dir is the working directory, at first the Env's.
	Dir string

	e       *Env
	environ []string
}

// Shell returns a shell whose kubeconfig is the Env's.
func (e *Env) Shell() *Shell {
	e.Helper()
	helm, err := testcluster.Program(string(Helm3))
	e.Must(err)
	bin := e.TempDir()
	e.Must(os.Symlink(helm, filepath.Join(bin, "helm")))
	e.Must(os.Symlink(testBinary, filepath.Join(bin, "helmright")))
	return &Shell{Dir: e.Dir, e: e, environ: slices.Concat(os.Environ(), e.environ, []string{
		asProgram + "=1",
		"KUBECONFIG=" + e.Kubeconfig,
		"PATH=" + bin + string(os.PathListSeparator) + os.Getenv("PATH"),
		"GORACE=atexit_sleep_ms=0", // The race detector would otherwise add a second to each run.
	})}
}

// Run runs a line to its end. The output has both streams, in the order in which a terminal would show them.
func (s *Shell) Run(line string) (output string, code int) {
	s.e.Helper()
	child := exec.CommandContext(s.e.Context(), "sh", "-c", line)
	child.Dir, child.Env = s.Dir, s.environ
	printed, err := child.CombinedOutput()
	if child.ProcessState == nil {
		s.e.Fatal(err)
	}
	return string(printed), child.ProcessState.ExitCode()
}
