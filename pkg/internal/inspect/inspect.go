// Package inspect does the work of the commands that need no cluster, with a file for each.
// It reads loaded release files and charts. It writes to the run's output, and to the local files
// that a command is there to write: manifests, values, lock files and unpacked charts.
package inspect

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"sync"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/helmfile"
	"github.com/helmright/helmright/pkg/internal/redact"
	"github.com/helmright/helmright/pkg/internal/source/charts"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/internal/ui"
)

// Inspector holds what the functions of this package work with.
type Inspector struct {
	// Files are the loaded release files.
	Files  *helmfile.Result
	Charts *charts.Resolver
	// Out takes results that scripts read. What is written there is not masked on its way.
	Out     io.Writer
	Console *ui.Console
	Log     *slog.Logger
	Masker  *redact.Masker
	// Kubeconfig is read only for the default namespace of a context.
	Kubeconfig string
}

// installed returns the selected releases that are to be installed, each after those that it needs.
func (in *Inspector) installed() ([]*spec.Release, error) {
	ordered, err := spec.Sort(in.Files.Selected)
	return slices.DeleteFunc(ordered, func(release *spec.Release) bool { return !release.Installed }), err
}

// offlineRequests returns a function that gathers what a render without a cluster takes.
// A release without a namespace gets that of its context if there is a kubeconfig, as with Helm.
func (in *Inspector) offlineRequests() func(context.Context, *spec.Release) (render.Request, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = in.Kubeconfig
	rules.MigrationRules = nil
	kubeconfig := sync.OnceValues(rules.Load)
	return func(ctx context.Context, release *spec.Release) (request render.Request, err error) {
		placed := *release
		placed.Namespace = cmp.Or(placed.Namespace, os.Getenv("HELM_NAMESPACE"))
		if placed.Namespace == "" {
			placed.Namespace = "default"
			if file, err := kubeconfig(); err == nil {
				if entry := file.Contexts[cmp.Or(placed.Context, os.Getenv("HELM_KUBECONTEXT"), file.CurrentContext)]; entry != nil {
					placed.Namespace = cmp.Or(entry.Namespace, "default")
				}
			}
		}
		request = render.Request{ID: placed.ID, Options: release.Options, Install: true, Revision: 1}
		request.Inputs, err = release.Inputs(ctx)
		if err == nil {
			request.Chart, err = in.Charts.ForRelease(ctx, release)
		}
		return request, err
	}
}

// useLockedVersions puts the versions of the lock files in place of the written ones.
func (in *Inspector) useLockedVersions(releases []*spec.Release) (err error) {
	for _, release := range releases {
		if release.Chart.Version, err = in.Charts.LockedVersion(release.Chart); err != nil {
			return fmt.Errorf("%s: release %s: %w", release.Source, release.ID, err)
		}
	}
	return nil
}

func ofRelease(release *spec.Release, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: release %s: %w", release.Source, release.ID, err)
}
