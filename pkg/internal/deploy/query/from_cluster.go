package query

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// ClusterQuery says which of a cluster's releases stand in for a release file.
type ClusterQuery struct {
	// Namespace is empty for all namespaces.
	Context, Namespace string
	// Matches selects by the labels name, namespace and, if ByChart is set, chart.
	Matches func(labels map[string]string) bool
	// ByChart costs a request for each release, since only its record names its chart.
	ByChart bool
}

// FromCluster describes the releases that a cluster has. They have no chart, no values and no order, and the default options.
func (q *Querier) FromCluster(ctx context.Context, query ClusterQuery) (*spec.State, error) {
	client, heads, err := q.heads(ctx, query)
	if err != nil {
		return nil, err
	}
	return stateOf(ctx, client, heads, query)
}

// heads lists the newest revision of each release.
func (q *Querier) heads(ctx context.Context, query ClusterQuery) (*helm.Client, []storage.Head, error) {
	client, err := q.Clients(query.Context)
	if err != nil {
		return nil, nil, err
	}
	heads, err := client.Releases(ctx, query.Namespace)
	if apierrors.IsForbidden(err) && query.Namespace == "" {
		err = errors.Join(err, errors.New("name one namespace with -n"))
	}
	if err != nil {
		return nil, nil, fmt.Errorf("list the releases on %s: %w", client.Cluster, err)
	}
	return client, heads, nil
}

func stateOf(ctx context.Context, client *helm.Client, heads []storage.Head, query ClusterQuery) (*spec.State, error) {
	state := &spec.State{Context: query.Context, Namespace: query.Namespace, Files: []*spec.File{{}}}
	var reads errgroup.Group
	reads.SetLimit(maxReads)
	for _, head := range heads {
		release := storedRelease(head, query.Context, state.Files[0])
		state.Releases = append(state.Releases, release)
		if !query.ByChart {
			continue
		}
		reads.Go(func() error {
			record, err := client.Store.Get(ctx, head.ID)
			if err != nil {
				return fmt.Errorf("read the chart of %s: %w", release, err)
			}
			release.Labels["chart"] = record.Chart.Metadata.Name
			return nil
		})
	}
	if err := reads.Wait(); err != nil {
		return nil, err
	}
	state.Selected = slices.DeleteFunc(slices.Clone(state.Releases), func(release *spec.Release) bool {
		return !query.Matches(release.Labels)
	})
	return state, nil
}

func storedRelease(newest storage.Head, kubeContext string, file *spec.File) *spec.Release {
	id := spec.ID{Context: kubeContext, Namespace: newest.ID.Namespace, Name: newest.ID.Release}
	return &spec.Release{
		ID: id, File: file, Source: spec.Position{File: "the cluster"}, Enabled: true, Installed: !newest.Status.Gone(),
		Labels: map[string]string{"name": id.Name, "namespace": id.Namespace},
		// Nothing says how much history the release is meant to keep, so all of it stays.
		Options: spec.Options{Timeout: spec.DefaultTimeout, DeleteTimeout: spec.DefaultTimeout, KeepHistory: true},
		Inputs:  func(context.Context) (spec.Inputs, error) { return spec.Inputs{}, nil },
	}
}
