package command_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/helmright/helmright/pkg/internal/command"
	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
	"github.com/helmright/helmright/pkg/report"
)

// world is a folder and a namespace on the real API server.
type world struct {
	*testing.T
	cluster *testcluster.Cluster
	jobs    *testcluster.Jobs
	ns, dir string
	// kubeconfig is what the next run connects with.
	kubeconfig string
}

// newWorld marks the test as parallel.
func newWorld(t *testing.T) *world {
	t.Parallel()
	return newSerialWorld(t)
}

func newSerialWorld(t *testing.T) *world {
	cluster := testcluster.Get(t)
	ns := cluster.Namespace(t)
	return &world{T: t, cluster: cluster, jobs: cluster.Jobs(t, ns), ns: ns, dir: t.TempDir(), kubeconfig: cluster.Kubeconfig}
}

// through returns the same world as seen with another kubeconfig.
func (w *world) through(kubeconfig string) *world {
	other := *w
	other.kubeconfig = kubeconfig
	return &other
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) equal(what string, got, want any) {
	w.Helper()
	if difference := cmp.Diff(want, got); difference != "" {
		w.Fatalf("%s (-want +got):\n%s", what, difference)
	}
}

// write replaces NS with the world's namespace.
func (w *world) write(name, content string) string {
	w.Helper()
	path := filepath.Join(w.dir, name)
	w.must(os.MkdirAll(filepath.Dir(path), 0o755))
	w.must(os.WriteFile(path, []byte(strings.ReplaceAll(content, "NS", w.ns)), 0o600))
	return path
}

// chart writes the chart ./app anew.
func (w *world) chart(templates ...string) { w.namedChart("app", templates...) }

func (w *world) namedChart(name string, templates ...string) {
	w.Helper()
	w.must(os.RemoveAll(filepath.Join(w.dir, name)))
	w.write(name+"/Chart.yaml", "apiVersion: v2\nname: "+name+"\nversion: 1.0.0\n")
	for i, template := range templates {
		w.write(fmt.Sprintf("%s/templates/%d.yaml", name, i), template)
	}
}

// release is an entry of `releases` with more keys in YAML's flow style. Its chart is ./app unless they name one.
func release(name, keys string) string {
	if !strings.Contains(keys, "chart:") {
		keys = "chart: ./app, " + keys
	}
	return fmt.Sprintf("  - {name: %s, namespace: NS, %s}\n", name, keys)
}

func (w *world) state(releases ...string) {
	w.write("helmfile.yaml", "releases:\n"+strings.Join(releases, ""))
}

// web makes the one release "web" the state.
func (w *world) web(keys string) { w.state(release("web", keys)) }

type syncBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}

// process is a run of helmright within the test's process.
type process struct {
	w              *world
	stdout, stderr syncBuffer
	code           int
	done           chan struct{}
	cancel         context.CancelCauseFunc
}

func (w *world) start(args ...string) *process { return w.startWithInput("", args...) }

func (w *world) startWithInput(input string, args ...string) *process {
	ctx, cancel := context.WithCancelCause(context.Background())
	p := &process{w: w, done: make(chan struct{}), cancel: cancel}
	args = append([]string{"--kubeconfig", w.kubeconfig}, args...)
	if joined := strings.Join(args, " "); !strings.Contains(joined, " --plan ") && !strings.Contains(joined, " -f ") {
		args = append(args, "-f", filepath.Join(w.dir, "helmfile.yaml"))
	}
	go func() {
		defer close(p.done)
		p.code = command.Run(ctx, args, command.Streams{In: strings.NewReader(input), Out: &p.stdout, Err: &p.stderr}, command.Backends{Secrets: echoStore{}})
	}()
	w.Cleanup(func() { p.signal().wait() })
	return p
}

// run runs a command line to its end and expects the exit code.
func (w *world) run(code int, args ...string) *process {
	w.Helper()
	return w.start(args...).exits(code)
}

func (p *process) signal() *process {
	p.cancel(errors.New("stopped by SIGTERM"))
	return p
}

func (p *process) wait() { <-p.done }

func (p *process) running() bool {
	select {
	case <-p.done:
		return false
	default:
		return true
	}
}

func (p *process) text() string { return p.stderr.String() + p.stdout.String() }

func (p *process) exits(code int) *process {
	p.w.Helper()
	if p.wait(); p.code != code {
		p.w.Fatalf("exit %d, want %d:\n%s", p.code, code, p.text())
	}
	return p
}

func (p *process) says(phrases ...string) *process {
	p.w.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(p.text(), strings.ReplaceAll(phrase, "NS", p.w.ns)) {
			p.w.Fatalf("the output lacks %q:\n%s", phrase, p.text())
		}
	}
	return p
}

func (p *process) neverSays(phrases ...string) *process {
	p.w.Helper()
	for _, phrase := range phrases {
		if strings.Contains(p.text(), phrase) {
			p.w.Fatalf("the output has %q:\n%s", phrase, p.text())
		}
	}
	return p
}

// awaits waits until the run has said something.
func (p *process) awaits(phrase string) *process {
	p.w.Helper()
	testcluster.Eventually(p.w, phrase, func() bool { return strings.Contains(p.text(), phrase) || !p.running() })
	return p.says(phrase)
}

// rows reads the output of --report json.
func (p *process) rows() map[string]report.Release {
	p.w.Helper()
	var document report.Report
	p.w.must(json.Unmarshal([]byte(p.stdout.String()), &document))
	rows := map[string]report.Release{}
	for _, row := range document.Releases {
		rows[row.Name] = row
	}
	return rows
}

// results runs a command and gives each release's "action result".
func (w *world) results(code int, args ...string) map[string]string {
	w.Helper()
	results := map[string]string{}
	for name, row := range w.run(code, append(args, "--report", "json")...).rows() {
		results[name] = string(row.Action) + " " + string(row.Result)
	}
	return results
}
