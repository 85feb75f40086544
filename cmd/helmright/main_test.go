package main

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// asProgram is the variable that makes the test binary run main.
const asProgram = "HELMRIGHT_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
	}
	os.Exit(m.Run())
}

// applyCommand returns an apply of one release to the server, with none of the user's settings.
func applyCommand(t *testing.T, server string) *exec.Cmd {
	t.Helper()
	dir := t.TempDir()
	for name, content := range map[string]string{
		"Chart.yaml":    "{apiVersion: v2, name: app, version: 1.0.0}",
		"helmfile.yaml": "releases: [{name: web, namespace: shop, chart: ./}]",
		"kubeconfig": fmt.Sprintf(`{apiVersion: v1, kind: Config, current-context: test,
  contexts: [{name: test, context: {cluster: test}}], clusters: [{name: test, cluster: {server: %q}}]}`, server),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	apply := exec.CommandContext(t.Context(), program, "apply")
	apply.Dir = dir
	apply.Env = []string{asProgram + "=1", "HOME=" + t.TempDir(), "KUBECONFIG=" + filepath.Join(dir, "kubeconfig")}
	return apply
}

func TestSignalGivesTheExitCodeThatShellsUse(t *testing.T) {
	for name, test := range map[string]struct {
		signal os.Signal
		code   int
	}{"SIGINT": {os.Interrupt, 130}, "SIGTERM": {syscall.SIGTERM, 143}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			started := make(chan *os.Process, 1)
			var first sync.Once
			// The server never answers, so the signal finds the run at work.
			server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
				first.Do(func() {
					if err := (<-started).Signal(test.signal); err != nil {
						t.Error(err)
					}
				})
				<-r.Context().Done()
			}))
			t.Cleanup(server.Close)

			var output strings.Builder
			apply := applyCommand(t, server.URL)
			apply.Stdout, apply.Stderr = &output, &output
			if err := apply.Start(); err != nil {
				t.Fatal(err)
			}
			started <- apply.Process
			err := apply.Wait()

			exit, ok := errors.AsType[*exec.ExitError](err)
			if !ok || exit.ExitCode() != test.code || !strings.Contains(output.String(), "stopped by "+name) {
				t.Errorf("got %v, want exit %d and the signal's name:\n%s", err, test.code, &output)
			}
		})
	}
}
