//go:build unix

package hooks

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/helmright/helmright/pkg/internal/spec"
)

func hookOf(command spec.Command, showLogs bool) spec.Hook {
	return spec.Hook{Name: "h", Events: []spec.Event{spec.PreSync}, ShowLogs: showLogs,
		Command: func(context.Context, spec.Event, error) (spec.Command, error) { return command, nil }}
}

func script(dir, text string) spec.Command {
	return spec.Command{Program: "sh", Args: []string{"-c", text}, Dir: dir}
}

func TestHooksRunInOrderUntilOneFails(t *testing.T) {
	var log strings.Builder
	runner := Runner{Log: slog.New(slog.NewTextHandler(&log, nil))}
	dir := t.TempDir()
	hooks := []spec.Hook{
		hookOf(script(dir, "printf shown"), true), hookOf(script(dir, "echo quiet"), false),
		hookOf(script(dir, "seq 100; exit 3"), false), hookOf(script(dir, "echo late"), true),
	}
	if ran, err := runner.Fire(t.Context(), spec.ID{Name: "a"}, hooks, spec.PostSync, nil); ran || err != nil {
		t.Errorf("another event: %v, %v", ran, err)
	}
	ran, err := runner.Fire(t.Context(), spec.ID{Name: "a"}, hooks, spec.PreSync, nil)
	if !ran || err == nil || !strings.Contains(err.Error(), "exit status 3; its last output:\n    81\n") {
		t.Errorf("got %v, %v", ran, err)
	}
	if got := log.String(); strings.Count(got, "\n") != 1 || !strings.Contains(got, `presync hook h: shown" release=a`) {
		t.Errorf("logged %s", got)
	}
}

func TestCancellingStopsAHookAndItsChildren(t *testing.T) {
	if terminal, err := os.Open("/dev/tty"); err == nil {
		_ = terminal.Close()
		t.Skip("on a terminal, Ctrl-C itself reaches the children")
	}
	dir := t.TempDir()
	if err := syscall.Mkfifo(filepath.Join(dir, "alive"), 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	done := make(chan error)
	go func() {
		_, err := Runner{Log: slog.New(slog.DiscardHandler)}.Fire(ctx, spec.ID{},
			[]spec.Hook{hookOf(script(dir, "sleep 600 > alive & wait"), false)}, spec.PreSync, nil)
		done <- err
	}()
	// The pipe opens once the child runs, and ends once it is gone.
	alive, err := os.Open(filepath.Join(dir, "alive"))
	if err != nil {
		t.Fatal(err)
	}
	defer alive.Close()
	cancel()
	if _, err := io.ReadAll(alive); err != nil {
		t.Error(err)
	}
	if err := <-done; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestKubectlApplyReadsEachKindOfSource(t *testing.T) {
	object := func(name string) string { return "{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + "}}\n" }
	dir, overlay := t.TempDir(), t.TempDir()
	for path, text := range map[string]string{
		filepath.Join(dir, "a.yaml"): object("a"), filepath.Join(dir, "b.json"): object("b"), filepath.Join(dir, "c.txt"): object("c"),
		filepath.Join(overlay, "k.yaml"): object("k"), filepath.Join(overlay, "kustomization.yaml"): "{resources: [k.yaml], namePrefix: x}",
	} {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, object("web")) }))
	defer server.Close()
	for _, c := range []struct {
		command spec.Command
		want    string
	}{
		{spec.Command{Dir: dir, ApplyFilename: "a.yaml"}, object("a")},
		{spec.Command{Dir: dir, ApplyFilename: "."}, object("a") + "\n---\n" + object("b")},
		{spec.Command{ApplyFilename: server.URL}, object("web")},
		{spec.Command{ApplyKustomize: overlay}, "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: xk\n"},
	} {
		var got string
		runner := Runner{Log: slog.New(slog.DiscardHandler), Apply: func(_ context.Context, _ spec.ID, manifests string) error {
			got = manifests
			return nil
		}}
		if _, err := runner.Fire(t.Context(), spec.ID{}, []spec.Hook{hookOf(c.command, false)}, spec.PreSync, nil); err != nil || got != c.want {
			t.Errorf("%+v: got %q, %v", c.command, got, err)
		}
	}
}
