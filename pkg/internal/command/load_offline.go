package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
	"unicode"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"
	"gopkg.in/yaml.v3"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/source/download"
	"github.com/helmright/helmright/pkg/internal/spec"
)

func addOfflineConcurrency(cmd *cobra.Command, limit *int) {
	cmd.Flags().IntVar(limit, "concurrency", 0, "work on at most this many releases at once; 0 picks by the number of CPUs")
}

// forEachRelease does work for the releases side by side. It returns the results in order, or every error.
func forEachRelease[T any](ctx context.Context, releases []*spec.Release, limit int, work func(*spec.Release) (T, error)) ([]T, error) {
	if limit <= 0 {
		// Some of the work is waiting for charts and secrets.
		limit = 4 * runtime.GOMAXPROCS(0)
	}
	results, errs := make([]T, len(releases)), make([]error, len(releases))
	var group errgroup.Group
	group.SetLimit(limit)
	for i, release := range releases {
		group.Go(func() (err error) {
			if err := context.Cause(ctx); err != nil {
				return err
			}
			if results[i], err = work(release); err != nil {
				errs[i] = fmt.Errorf("release %s: %w", release.ID, err)
			}
			return nil
		})
	}
	if err := cmp.Or(group.Wait(), context.Cause(ctx)); err != nil {
		return nil, err
	}
	return results, errors.Join(errs...)
}

// offlineRequests returns a function that gathers what a render without a cluster takes.
// A release without a namespace gets that of its context if there is a kubeconfig, as with Helm.
func (a *app) offlineRequests() func(context.Context, *spec.Release) (helm.RenderRequest, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules = a.kubeconfig, nil
	kubeconfig := sync.OnceValues(rules.Load)
	return func(ctx context.Context, release *spec.Release) (request helm.RenderRequest, err error) {
		placed := *release
		if placed.Namespace = cmp.Or(placed.Namespace, os.Getenv("HELM_NAMESPACE")); placed.Namespace == "" {
			placed.Namespace = "default"
			if file, err := kubeconfig(); err == nil {
				if entry := file.Contexts[cmp.Or(placed.Context, file.CurrentContext)]; entry != nil {
					placed.Namespace = cmp.Or(entry.Namespace, "default")
				}
			}
		}
		request = helm.RenderRequest{ID: placed.ID, Options: release.Options, Install: true, Revision: 1}
		if request.Inputs, err = release.Inputs(ctx); err == nil {
			request.Chart, err = a.charts().ForRelease(ctx, release)
		}
		return request, err
	}
}

// useLockedVersions puts the versions of the lock files in place of the written ones.
func (a *app) useLockedVersions(releases []*spec.Release) (err error) {
	for _, release := range releases {
		if release.Chart.Version, err = a.charts().LockedVersion(release.Chart); err != nil {
			return fmt.Errorf("%s: release %s: %w", release.Source, release.ID, err)
		}
	}
	return nil
}

func (a *app) addShowSecrets(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.showSecrets, "show-secrets", false, "print secret values instead of masking them")
}

// masked encodes a value with each secret in it masked. Masking the printed text instead could break its syntax.
func (a *app) masked(value any) (*yaml.Node, error) {
	var mask func(*yaml.Node)
	mask = func(node *yaml.Node) {
		if text := a.masker.Mask(node.Value); text != node.Value {
			node.SetString(text)
			a.log.Warn("Secret values are masked in this output. --show-secrets prints them.")
		}
		for _, child := range node.Content {
			mask(child)
		}
	}
	root := &yaml.Node{}
	err := root.Encode(value)
	mask(root)
	return root, err
}

// showSource prepares a chart's name, a URL or a piece of one for printing.
func (a *app) showSource(source string) string {
	if a.masker.Revealed() {
		return source
	}
	return a.masker.MaskName(download.Redact(source))
}

// printable keeps a user's text from acting on the terminal, or from breaking a line or a column.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}
