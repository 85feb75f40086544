package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// sample is the cost of one run.
type sample struct {
	Time time.Duration
	// Memory is the peak resident size, in bytes, of the run's largest process.
	Memory   int64
	Requests int
	Ended    time.Time
	stdout   string
}

const meterArgument = "meter"

// meter runs args[1:] and writes its sample to the file args[0]. It is a small process of its own,
// because Linux starts a child's peak memory at that of its parent.
func meter(args []string) int {
	cmd := exec.Command(args[1], args[2:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	began := time.Now()
	err := cmd.Run()
	if cmd.ProcessState == nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	encoded, err := json.Marshal(sample{Time: time.Since(began), Ended: time.Now(), Memory: peakMemory(cmd.ProcessState)})
	if err == nil {
		err = os.WriteFile(args[0], encoded, 0o600)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return cmd.ProcessState.ExitCode()
}

// command runs in the project's folder, with its home and its cluster.
func (p *project) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.WaitDelay = p.dir, time.Second
	cmd.Env = slices.Concat(p.cluster.Environ(filepath.Join(p.dir, "home")), p.tool.env, []string{"KUBECONFIG=" + p.kubeconfig})
	return cmd
}

// measure runs the project's tool once, and fails unless it exits with 0.
func (p *project) measure(ctx context.Context, args ...string) (s sample, err error) {
	self, err := os.Executable()
	if err != nil {
		return s, err
	}
	result := filepath.Join(p.dir, ".sample.json")
	var stdout, stderr bytes.Buffer
	cmd := p.command(ctx, self, append([]string{meterArgument, result, p.tool.path}, args...)...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr

	before, err := p.requestsServed(ctx)
	if err != nil {
		return s, err
	}
	if err := cmd.Run(); err != nil {
		return s, fmt.Errorf("%s %s: %w\n%s", p.tool.name, strings.Join(args, " "), err, stderr.Bytes()[max(0, stderr.Len()-2000):])
	}
	after, err := p.requestsServed(ctx)
	if err != nil {
		return s, err
	}
	encoded, err := os.ReadFile(result)
	if err != nil {
		return s, err
	}
	err = json.Unmarshal(encoded, &s)
	s.Requests, s.stdout = after-before, stdout.String()
	return s, err
}

// requestsServed reads the server's own counter, since a counting proxy would take CPU time from the run.
// The count includes the few requests a minute that the server makes to itself.
func (p *project) requestsServed(ctx context.Context) (int, error) {
	metrics, err := p.cluster.Client.Discovery().RESTClient().Get().AbsPath("/metrics").DoRaw(ctx)
	if err != nil {
		return 0, err
	}
	var total float64
	for line := range strings.SplitSeq(string(metrics), "\n") {
		if strings.HasPrefix(line, "apiserver_request_total{") && !strings.Contains(line, `subresource="/metrics"`) {
			count, err := strconv.ParseFloat(line[strings.LastIndexByte(line, ' ')+1:], 64)
			if err != nil {
				return 0, err
			}
			total += count
		}
	}
	return int(total), nil
}

// longEnough is the measured time after which a run is not repeated again.
const longEnough = 15 * time.Second

// median repeats a run while that is cheap, and returns the middle one by time, with the highest memory of all.
func (b *bench) median(t tool, label string, run func() (sample, error)) (sample, error) {
	var samples []sample
	var peak int64
	for spent := time.Duration(0); len(samples) < t.repeat && spent < longEnough; {
		s, err := run()
		if err != nil {
			return s, fmt.Errorf("%s: %w", label, err)
		}
		samples, spent, peak = append(samples, s), spent+s.Time, max(peak, s.Memory)
	}
	slices.SortFunc(samples, func(a, b sample) int { return cmp.Compare(a.Time, b.Time) })
	middle := samples[len(samples)/2]
	middle.Memory = peak
	fmt.Fprintf(os.Stderr, "%s, %s: %s (%d between %s and %s)\n",
		t.name, label, seconds(middle.Time), len(samples), seconds(samples[0].Time), seconds(samples[len(samples)-1].Time))
	return middle, nil
}
