package helm

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/release"

	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/kube/wait"
)

// RunningPodOfHooks names a pod of a hook that still has a running container, or gives "".
// A Job outlives the client that made it, and the next attempt would delete it.
// The planned hooks count too, since an install that was undone leaves its Job and no record.
func (c *Client) RunningPodOfHooks(ctx context.Context, namespace string, history *storage.History, planned storage.Hooks) (string, error) {
	hooks := slices.Clone(planned)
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
	objects, err := c.Parser(apis, namespace).Stored(stream.String())
	if err != nil {
		return "", err
	}
	objects = slices.DeleteFunc(kube.Distinct(objects), func(object kube.Object) bool { return !object.Addressable() })
	waiter := wait.Waiter{Client: c.Cluster.Client, Dynamic: c.Cluster.Dynamic}
	pods, errs := make([]string, len(objects)), make([]error, len(objects))
	kube.Parallel(len(objects), func(i int) { pods[i], errs[i] = waiter.RunningPod(ctx, wait.TargetOf(objects[i])) })
	return cmp.Or(pods...), cmp.Or(errs...)
}

// RunsPods reports whether a hook of this kind is waited for until its pods have ended.
func RunsPods(kind string) bool { return kind == "Job" || kind == "Pod" }
