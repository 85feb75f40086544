// Command bench generates workloads, and measures helmright beside helmfile or Helm on them, against throwaway API servers.
// It fails if a run did not do its job. A missed goal is only reported, because that depends on the machine.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

type workload struct {
	name string
	run  func(*bench, context.Context) error
}

// The largest come last, so that what they leave in the server slows no other.
var workloads = []workload{
	{"loading", (*bench).loading},
	{"apply", (*bench).apply},
	{"repository", (*bench).repository},
	{"latency", (*bench).latency},
	{"objects", (*bench).largeRelease},
	{"chain", (*bench).chain},
	{"waits", (*bench).waits},
	{"charts", (*bench).charts},
	{"diff", (*bench).largeDiff},
	{"history", (*bench).history},
	{"records", (*bench).records},
	{"scale", (*bench).scale},
	{"environments", (*bench).environments},
}

type options struct {
	helmrightPath, only, chartsDir   string
	skipHelmfile                     bool
	releases, repeat, helmfileRepeat int
}

// bench is what the workloads share.
type bench struct {
	options
	cluster   *testcluster.Cluster
	dir       string
	helmright tool
	// tools are helmright and, unless it is skipped, helmfile.
	tools    []tool
	projects int
	rows     []row
}

func main() {
	if len(os.Args) > 1 && os.Args[1] == meterArgument {
		os.Exit(meter(os.Args[2:]))
	}
	var names []string
	for _, w := range workloads {
		names = append(names, w.name)
	}
	var o options
	flag.StringVar(&o.helmrightPath, "helmright", "bin/helmright", "the binary to measure")
	flag.StringVar(&o.only, "only", strings.Join(names, ","), "the workloads to run")
	flag.BoolVar(&o.skipHelmfile, "skip-helmfile", false, "measure helmright alone")
	flag.IntVar(&o.releases, "releases", 100, "the size of the standard project; the goals are set for 100")
	flag.IntVar(&o.repeat, "repeat", 5, "how often to repeat a short run; the median is shown")
	flag.IntVar(&o.helmfileRepeat, "helmfile-repeat", 1, "the same for helmfile, whose runs are long")
	flag.StringVar(&o.chartsDir, "charts", "", "a folder of unpacked charts with their dependencies, for the workload charts")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := o.check(names)
	if err == nil {
		err = run(ctx, o)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (o options) check(known []string) error {
	for name := range strings.SplitSeq(o.only, ",") {
		if !slices.Contains(known, name) {
			return fmt.Errorf("there is no workload %q; choose from %s", name, strings.Join(known, ","))
		}
	}
	if o.releases < 1 || o.repeat < 1 || o.helmfileRepeat < 1 {
		return errors.New("-releases, -repeat and -helmfile-repeat must be at least 1")
	}
	return nil
}

func run(ctx context.Context, o options) (err error) {
	b := &bench{options: o}
	if b.dir, err = os.MkdirTemp("", "helmright-bench-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.dir)) }()
	if b.cluster, err = testcluster.Start(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.cluster.Stop()) }()
	if err := b.findTools(ctx); err != nil {
		return err
	}
	server, err := b.cluster.Client.Discovery().ServerVersion()
	if err != nil {
		return err
	}
	fmt.Printf("kube-apiserver %s on the same %d CPUs, %s/%s\n", server.GitVersion, runtime.NumCPU(), runtime.GOOS, runtime.GOARCH)

	var failures []error
	for _, w := range workloads {
		if ctx.Err() == nil && slices.Contains(strings.Split(o.only, ","), w.name) {
			began := time.Now()
			if err := w.run(b, ctx); err != nil {
				failures = append(failures, fmt.Errorf("%s: %w", w.name, err))
			}
			fmt.Fprintf(os.Stderr, "the workload %s took %s\n", w.name, time.Since(began).Round(time.Second))
		}
	}
	return errors.Join(append(failures, printTable(os.Stdout, b.rows), ctx.Err())...)
}
