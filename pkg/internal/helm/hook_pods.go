package helm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/release"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmright/helmright/pkg/internal/kube/wait"
)

// maxLogBytes bounds what is shown of one container's log.
const maxLogBytes = 1 << 20

// RunningHookPod names a pod of a hook that still has a running container, or gives "".
// A Job outlives the client that made it, and the next attempt would delete it.
func (c *Client) RunningHookPod(ctx context.Context, history *History) (string, error) {
	var hooks []*release.Hook
	for _, record := range history.lineage {
		hooks = append(hooks, record.Hooks...)
	}
	hooks = slices.DeleteFunc(hooks, func(hook *release.Hook) bool {
		return !runsPods(hook.Kind) || slices.Equal(hook.Events, []release.HookEvent{release.HookTest})
	})
	if len(hooks) == 0 {
		return "", nil
	}
	apis, err := c.Cluster.APIs(ctx)
	if err != nil {
		return "", err
	}
	var stream strings.Builder
	for _, hook := range hooks {
		writeDocument(&stream, hook.Path, hook.Manifest)
	}
	objects, err := c.Reader(apis, history.newest.ID.Namespace).Stored(stream.String())
	if err != nil {
		return "", err
	}
	waiter := wait.Waiter{Client: c.Cluster.Client, Dynamic: c.Cluster.Dynamic}
	for _, object := range Distinct(objects) {
		if !object.addressable() {
			continue
		}
		if pod, err := waiter.RunningPod(ctx, object.target()); err != nil || pod != "" {
			return pod, err
		}
	}
	return "", nil
}

// showHookLogs serves the helm.sh/hook-output-log-policy annotation, and `test --logs`.
func (w *Writer) showHookLogs(ctx context.Context, hook startedHook, policy release.HookOutputLogPolicy) {
	if w.dryRun != nil || !w.showLogs && !slices.Contains(hook.OutputLogPolicies, policy) {
		return
	}
	for _, object := range hook.objects {
		if !runsPods(object.Kind) {
			continue
		}
		if err := w.showPodLogs(ctx, object); err != nil {
			w.Log.Warn(fmt.Sprintf("could not read the log of %s: %v", object.Key(), err))
		}
	}
}

func (w *Writer) showPodLogs(ctx context.Context, object Object) error {
	selection := metav1.ListOptions{FieldSelector: "metadata.name=" + object.Name}
	if object.Kind == "Job" {
		selection = metav1.ListOptions{LabelSelector: "job-name=" + object.Name}
	}
	client := w.Cluster.Client.CoreV1().Pods(object.Namespace)
	pods, err := client.List(ctx, selection)
	if err != nil {
		return err
	}
	for _, pod := range pods.Items {
		for _, container := range pod.Spec.Containers {
			text, err := client.GetLogs(pod.Name, &corev1.PodLogOptions{Container: container.Name, LimitBytes: new(int64(maxLogBytes))}).DoRaw(ctx)
			if err != nil {
				return err
			}
			w.Log.Info(fmt.Sprintf("log of %s, container %s:\n%s", pod.Name, container.Name, strings.TrimRight(string(text), "\n")))
		}
	}
	return nil
}

// Test runs the test hooks of a deployed release, and gives their number.
func (w *Writer) Test(ctx context.Context, history *History, showLogs, cleanup bool) (int, error) {
	w.showLogs, w.retrying = showLogs, true
	record := history.newest
	tests := hooksOf(record.Hooks, release.HookTest)
	if len(tests) == 0 {
		return 0, nil
	}
	if cleanup {
		for _, hook := range tests {
			hook.DeletePolicies = []release.HookDeletePolicy{release.HookBeforeHookCreation, release.HookSucceeded, release.HookFailed}
		}
	}
	err := w.runHooks(ctx, record, release.HookTest)
	return len(tests), errors.Join(err, w.save(ctx, record))
}
