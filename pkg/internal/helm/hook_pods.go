package helm

import (
	"context"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/release"

	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/kube/wait"
)

// RunningHookPod names a pod of a hook that still has a running container, or gives "".
// A Job outlives the client that made it, and the next attempt would delete it.
func (c *Client) RunningHookPod(ctx context.Context, history *storage.History) (string, error) {
	var hooks []*release.Hook
	for _, record := range history.SinceLastGood() {
		hooks = append(hooks, record.Hooks...)
	}
	hooks = slices.DeleteFunc(hooks, func(hook *release.Hook) bool {
		return !RunsPods(hook.Kind) || slices.Equal(hook.Events, []release.HookEvent{release.HookTest})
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
		manifest.WriteDocument(&stream, hook.Path, hook.Manifest)
	}
	objects, err := c.Parser(apis, history.Newest().ID.Namespace).Stored(stream.String())
	if err != nil {
		return "", err
	}
	waiter := wait.Waiter{Client: c.Cluster.Client, Dynamic: c.Cluster.Dynamic}
	for _, object := range kube.Distinct(objects) {
		if !object.Addressable() {
			continue
		}
		if pod, err := waiter.RunningPod(ctx, wait.TargetOf(object)); err != nil || pod != "" {
			return pod, err
		}
	}
	return "", nil
}

// RunsPods reports whether a hook of this kind is waited for until its pods have ended.
func RunsPods(kind string) bool { return kind == "Job" || kind == "Pod" }
