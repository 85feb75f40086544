package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
	"github.com/helmright/helmright/pkg/internal/dev/testnode"
)

const (
	// patience is the timeout of a rollout that is meant to fail.
	patience = 6 * time.Second
	// window is how long the requests of waiting releases are counted.
	window = 5 * time.Second
	// mostHelms bounds the Helm processes that wait at once, as each takes about 100 MB.
	mostHelms = 10
)

const waitingDeployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .Release.Name }}}
spec:
  selector: {matchLabels: {app: {{ .Release.Name }}}}
  template:
    metadata: {labels: {app: {{ .Release.Name }}}}
    spec: {containers: [{name: main, image: %q}]}
`

// waits compares helmright's waits with those of Helm 3 and Helm 4, on a cluster with controllers.
func (b *bench) waits(ctx context.Context) (err error) {
	live, err := testcluster.StartLive()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, live.Stop()) }()
	tools := []tool{b.helmright}
	for _, helm := range [][2]string{{"Helm 3", "helm"}, {"Helm 4", "helm4"}} {
		path, err := testcluster.Program(helm[1])
		if err != nil {
			return err
		}
		tools = append(tools, tool{name: helm[0], path: path, isHelm: true})
	}
	for _, measure := range []func(context.Context, *testcluster.Cluster, tool) (row, error){b.readyToExit, b.causeOnScreen, b.manyWaiting} {
		for _, t := range tools {
			r, err := measure(ctx, live, t)
			if err != nil {
				return fmt.Errorf("%s: %w", t.name, err)
			}
			if t.isHelm {
				theirs := r.ours
				r = row{label: "  " + t.name + ": " + r.label, theirs: &theirs, figure: r.figure}
			}
			b.rows = append(b.rows, r)
		}
	}
	return nil
}

// waitingProject has n releases of one Deployment, in ten namespaces at most. It returns the command lines that install them and wait.
func (b *bench) waitingProject(
	live *testcluster.Cluster, t tool, n int, pods testnode.Behaviour, timeout time.Duration,
) (*project, [][]string, error) {
	p := b.emptyProject(t)
	p.cluster, p.kubeconfig = live, live.Kubeconfig
	file := fmt.Sprintf("helmDefaults: {wait: true, timeout: %.0f}\nreleases:\n", timeout.Seconds())
	var commands [][]string
	for i := range n {
		r := release{name: fmt.Sprint("app-", i), namespace: fmt.Sprintf("%s-%d", p.name, i%10)}
		p.releases = append(p.releases, r)
		file += fmt.Sprintf("  - {name: %s, namespace: %s, chart: ./app}\n", r.name, r.namespace)
		commands = append(commands, []string{"install", r.name, "./app", "-n", r.namespace, "--create-namespace",
			"--wait", "--timeout", timeout.String()})
	}
	if !t.isHelm {
		commands = [][]string{{"apply", "--suppress-diff"}}
	}
	return p, commands, p.writeChart(file, fmt.Sprintf(waitingDeployment, pods.Image()))
}

// readyToExit measures from the moment that a pod is ready to the end of the run, the controllers' own delay included.
func (b *bench) readyToExit(ctx context.Context, live *testcluster.Cluster, t tool) (row, error) {
	const label = "from ready to exit"
	t.repeat = b.repeat // Helm 3 polls, so one run says little.
	s, err := b.median(t, label, func() (s sample, err error) {
		p, commands, err := b.waitingProject(live, t, 1, testnode.Slow(1), time.Minute)
		if err != nil {
			return s, err
		}
		var readyAt time.Time
		group, ctx := errgroup.WithContext(ctx)
		group.Go(func() (err error) {
			readyAt, err = p.awaitReadyPod(ctx)
			return err
		})
		group.Go(func() (err error) {
			s, err = p.measure(ctx, commands[0]...)
			return err
		})
		if err := group.Wait(); err != nil {
			return s, err
		}
		s.Requests = 0 // The server's count includes those of the controllers.
		s.Time = s.Ended.Sub(readyAt)
		if s.Time < 0 {
			return s, errors.New("it did not wait for the pod")
		}
		return s, nil
	})
	return row{label: label, ours: s, figure: seconds(s.Time), goal: "0.5 s", met: s.Time <= 500*time.Millisecond}, err
}

func (p *project) awaitReadyPod(ctx context.Context) (time.Time, error) {
	// A watch with no version can time out while the server's cache of an idle resource is behind.
	changes, err := p.cluster.Client.CoreV1().Pods(p.releases[0].namespace).Watch(ctx, metav1.ListOptions{ResourceVersion: "0"})
	if err != nil {
		return time.Time{}, err
	}
	defer changes.Stop()
	for change := range changes.ResultChan() {
		pod, ok := change.Object.(*corev1.Pod)
		if ok && slices.ContainsFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool { return c.Ready }) {
			return time.Now(), nil
		}
	}
	return time.Time{}, errors.New("no pod became ready")
}

var pullFailure = regexp.MustCompile(`ErrImagePull|ImagePullBackOff`)

// causeOnScreen measures from the start of a run whose image cannot be pulled to the first line that says so.
func (b *bench) causeOnScreen(ctx context.Context, live *testcluster.Cluster, t tool) (row, error) {
	r := row{label: "from start to a bad image's cause", goal: "3 s", figure: "never, by the timeout"}
	p, commands, err := b.waitingProject(live, t, 1, testnode.Missing, patience)
	if err != nil {
		return r, err
	}
	cmd := p.command(ctx, t.path, commands[0]...)
	output, err := cmd.StdoutPipe()
	if err != nil {
		return r, err
	}
	cmd.Stderr = cmd.Stdout
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return r, err
	}
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if r.ours.Time == 0 && pullFailure.MatchString(lines.Text()) {
			r.ours.Time = time.Since(began)
			r.figure, r.met = seconds(r.ours.Time), r.ours.Time <= 3*time.Second
		}
	}
	if cmd.Wait() == nil || time.Since(began) < patience {
		return r, errors.New("it did not wait for the timeout and then fail")
	}
	return r, nil
}

// manyWaiting counts the open watches of releases that are all waiting, and the reads that they send meanwhile.
func (b *bench) manyWaiting(ctx context.Context, live *testcluster.Cluster, t tool) (r row, err error) {
	n := b.releases
	if t.isHelm {
		n = min(n, mostHelms)
	}
	p, commands, err := b.waitingProject(live, t, n, testnode.Unready, 5*time.Minute)
	if err != nil {
		return r, err
	}
	var requests, reads, watches atomic.Int64
	kubeconfig, stop, err := live.StartProxy(func(w http.ResponseWriter, request *http.Request, next http.Handler) {
		requests.Add(1)
		if request.URL.Query().Get("watch") == "true" {
			watches.Add(1)
			defer watches.Add(-1)
		} else if request.Method == http.MethodGet && !strings.Contains(request.URL.Path, "/leases") {
			reads.Add(1)
		}
		next.ServeHTTP(w, request)
	})
	if err != nil {
		return r, err
	}
	defer stop()
	p.kubeconfig = kubeconfig

	group, ctx := errgroup.WithContext(ctx)
	for _, args := range commands {
		group.Go(func() error {
			if output, err := p.command(ctx, t.path, args...).CombinedOutput(); err != nil {
				return fmt.Errorf("%w\n%s", err, output[max(0, len(output)-2000):])
			}
			return nil
		})
	}
	group.Go(func() error {
		return p.whileWaiting(ctx, func() {
			before := reads.Load()
			time.Sleep(window)
			open, polls := watches.Load(), reads.Load()-before
			r.figure = fmt.Sprintf("%d watches, %d reads in %s", open, polls, window)
			r.met = open <= 4*int64(min(n, 10)) && polls == 0
		})
	})
	err = group.Wait()
	r.label, r.goal, r.ours.Requests = fmt.Sprintf("%d waiting releases", n), "4 a namespace, 0 reads", int(requests.Load())
	return r, err
}

// whileWaiting calls observe once each release has a pod that is not ready, and then lets the pods become ready.
func (p *project) whileWaiting(ctx context.Context, observe func()) error {
	var pods []corev1.Pod
	client := p.cluster.Client.CoreV1()
	err := wait.PollUntilContextCancel(ctx, time.Second, false, func(ctx context.Context) (bool, error) {
		list, err := client.Pods("").List(ctx, metav1.ListOptions{})
		if err != nil {
			return false, err
		}
		pods = slices.DeleteFunc(list.Items, func(pod corev1.Pod) bool { return !strings.HasPrefix(pod.Namespace, p.name+"-") })
		return len(pods) == len(p.releases), nil
	})
	if err != nil {
		return err
	}
	time.Sleep(time.Second) // The last waits are still opening their watches.
	observe()
	patch := fmt.Appendf(nil, `{"metadata": {"annotations": {%q: %q}}}`, testnode.Annotation, testnode.Ready)
	for _, pod := range pods {
		if _, err := client.Pods(pod.Namespace).Patch(ctx, pod.Name, types.MergePatchType, patch, metav1.PatchOptions{}); err != nil {
			return err
		}
	}
	return nil
}
