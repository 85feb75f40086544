package action

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/release"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/kube"
)

// maxLogBytes bounds what is shown of one container's log.
const maxLogBytes = 1 << 20

// showHookLogs serves the helm.sh/hook-output-log-policy annotation, and `test --logs`.
func (w hookRunner) showHookLogs(ctx context.Context, hook startedHook, policy release.HookOutputLogPolicy) {
	if w.DryRun || !w.showLogs && !slices.Contains(hook.OutputLogPolicies, policy) {
		return
	}
	for _, object := range hook.objects {
		if !helm.RunsPods(object.Kind) {
			continue
		}
		if err := w.showPodLogs(ctx, object); err != nil {
			w.Log.Warn(fmt.Sprintf("could not read the log of %s: %v", object.Key(), err))
		}
	}
}

func (w hookRunner) showPodLogs(ctx context.Context, object kube.Object) error {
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
			options := &corev1.PodLogOptions{Container: container.Name, LimitBytes: new(int64(maxLogBytes))}
			text, err := client.GetLogs(pod.Name, options).DoRaw(ctx)
			if err != nil {
				return err
			}
			if len(text) >= maxLogBytes { // half a secret would not be recognised and masked
				text = text[:bytes.LastIndexByte(text, '\n')+1]
			}
			w.Log.Info(fmt.Sprintf("log of %s, container %s:\n%s", pod.Name, container.Name, strings.TrimRight(string(text), "\n")))
		}
	}
	return nil
}
