package command

import (
	"io"
	"log"
	"os"
	"strings"
	"syscall"
	"testing"
)

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestLostOutputExitsOneAndIsReportedOnce(t *testing.T) {
	t.Setenv("KUBECONFIG", os.DevNull)
	t.Setenv("HELMRIGHT_CACHE_HOME", t.TempDir())
	for _, line := range []string{"--help", "--version", "version", "init", "completion bash", "cache info", "list", "build", "show-dag",
		"print-env"} {
		var stderr strings.Builder
		streams := Streams{In: strings.NewReader("releases: [{name: a, chart: ./a}]"), Out: fullDisk{}, Err: &stderr}
		code := Run(t.Context(), append(strings.Fields(line), "-f", "-"), streams, Backends{})
		if code != 1 || !strings.Contains(stderr.String(), syscall.ENOSPC.Error()) || strings.Count(stderr.String(), "Error:") != 1 {
			t.Errorf("%s: exit %d: %s", line, code, &stderr)
		}
	}
}

func TestHelmsLogIsTakenOnlyWhenOffered(t *testing.T) {
	var stderr strings.Builder
	before, offered := log.Writer(), log.New(io.Discard, "", 0)
	Run(t.Context(), []string{"version"}, Streams{Out: io.Discard, Err: &stderr}, Backends{RedirectLog: offered.SetOutput})
	if log.Writer() != before {
		t.Error("the run changed the process's logger")
	}
	offered.Print("warning: skipped value for db: not a table (hunter22)")
	if want := "Warning: Helm: skipped value for db: not a table\n"; stderr.String() != want {
		t.Errorf("got %q, want %q", &stderr, want)
	}
}
