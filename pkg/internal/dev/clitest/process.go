package clitest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/helmright/helmright/pkg/internal/command"
	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
	"github.com/helmright/helmright/pkg/report"
)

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

// Process is a run of helmright. Code is its exit code once Done is closed.
type Process struct {
	Stdout, Stderr syncBuffer
	Code           int
	Done           chan struct{}

	e      *Env
	cancel context.CancelCauseFunc
}

// withoutFile are the arguments of a command line that names its own release file, or takes none.
var withoutFile = []string{"-f", "--plan", "--from-cluster", "import"}

// Start starts a command line, on Dir's helmfile.yaml unless it names another file or takes none.
func (e *Env) Start(args ...string) *Process { return e.StartWithInput("", args...) }

// StartWithInput is Start with text on standard input.
func (e *Env) StartWithInput(input string, args ...string) *Process {
	args = slices.Concat([]string{"--kubeconfig", e.Kubeconfig}, args, e.flags)
	if !slices.ContainsFunc(args, func(arg string) bool { return slices.Contains(withoutFile, arg) }) {
		args = append(args, "-f", filepath.Join(e.Dir, "helmfile.yaml"))
	}
	return e.start(func(ctx context.Context, p *Process) int {
		if e.environ != nil {
			return p.exec(ctx, testBinary, input, args)
		}
		return run(ctx, args, command.Streams{In: strings.NewReader(input), Out: &p.Stdout, Err: &p.Stderr})
	})
}

func (e *Env) start(body func(context.Context, *Process) int) *Process {
	ctx, cancel := context.WithCancelCause(context.Background())
	p := &Process{e: e, Done: make(chan struct{}), cancel: cancel}
	go func() {
		defer close(p.Done)
		p.Code = body(ctx, p)
	}()
	e.Cleanup(func() { p.Signal().Wait() })
	return p
}

// exec runs a program as a child process, and returns its exit code, or -1 if it has none.
func (p *Process) exec(ctx context.Context, program, input string, args []string) int {
	child := exec.CommandContext(ctx, program, args...)
	child.Dir, child.Env = p.e.Dir, append(os.Environ(), p.e.environ...)
	child.Stdin, child.Stdout, child.Stderr = strings.NewReader(input), &p.Stdout, &p.Stderr
	child.Cancel = func() error {
		if errors.Is(context.Cause(ctx), errKilled) {
			return child.Process.Kill()
		}
		return child.Process.Signal(syscall.SIGTERM)
	}
	err := child.Run()
	if child.ProcessState == nil {
		fmt.Fprintln(&p.Stderr, err)
	}
	return child.ProcessState.ExitCode()
}

// Run runs a command line to its end and expects the exit code.
func (e *Env) Run(code int, args ...string) *Process {
	e.Helper()
	return e.Start(args...).Exits(code)
}

// Signal stops the run as SIGTERM would.
func (p *Process) Signal() *Process {
	p.cancel(errors.New("stopped by SIGTERM"))
	return p
}

var errKilled = errors.New("killed")

// Kill ends a run with SIGKILL. It must be a child process, as WithEnv gives.
func (p *Process) Kill() *Process {
	p.cancel(errKilled)
	return p
}

// Wait waits for the run to end.
func (p *Process) Wait() { <-p.Done }

// Running reports whether the run has yet to end.
func (p *Process) Running() bool {
	select {
	case <-p.Done:
		return false
	default:
		return true
	}
}

// Text is the output so far, standard error first.
func (p *Process) Text() string { return p.Stderr.String() + p.Stdout.String() }

// Exits waits for the run to end, and expects the exit code.
func (p *Process) Exits(code int) *Process {
	p.e.Helper()
	p.Wait()
	if p.Code != code {
		p.e.Fatalf("exit %d, want %d:\n%s", p.Code, code, p.Text())
	}
	return p
}

// Says expects each phrase in the output.
func (p *Process) Says(phrases ...string) *Process {
	p.e.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(p.Text(), strings.ReplaceAll(phrase, "NS", p.e.Namespace)) {
			p.e.Fatalf("the output lacks %q:\n%s", phrase, p.Text())
		}
	}
	return p
}

// NeverSays expects none of the phrases in the output.
func (p *Process) NeverSays(phrases ...string) *Process {
	p.e.Helper()
	for _, phrase := range phrases {
		if strings.Contains(p.Text(), phrase) {
			p.e.Fatalf("the output has %q:\n%s", phrase, p.Text())
		}
	}
	return p
}

// Awaits waits until the run has said something.
func (p *Process) Awaits(phrase string) *Process {
	p.e.Helper()
	testcluster.Eventually(p.e, phrase, func() bool { return strings.Contains(p.Text(), phrase) || !p.Running() })
	return p.Says(phrase)
}

// Rows reads the output of --report json.
func (p *Process) Rows() map[string]report.Release {
	p.e.Helper()
	var document report.Report
	p.e.Must(json.Unmarshal([]byte(p.Stdout.String()), &document))
	rows := map[string]report.Release{}
	for _, row := range document.Releases {
		rows[row.Name] = row
	}
	return rows
}

// Results reads each release's "action result" from the output of --report json.
func (p *Process) Results() map[string]string {
	p.e.Helper()
	results := map[string]string{}
	for name, row := range p.Rows() {
		results[name] = string(row.Action) + " " + string(row.Result)
	}
	return results
}

// Results runs a command and gives each release's "action result".
func (e *Env) Results(code int, args ...string) map[string]string {
	e.Helper()
	return e.Run(code, append(args, "--report", "json")...).Results()
}
