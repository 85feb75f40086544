package helm

import (
	"context"
	"fmt"
	"math"

	"golang.org/x/sync/errgroup"

	"github.com/helmright/helmright/pkg/internal/deploy/decide"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// survey is what three requests tell of all the releases of a namespace.
type survey struct {
	heads     map[string][]Head
	suspended map[string]bool
}

// Survey is Observe for the start of a run. The releases of a namespace share its lists, so a
// deployed one costs a single request, however long its history. wanted names the run's releases there.
func (c *Client) Survey(ctx context.Context, id spec.ID, wanted []string) (*History, error) {
	found, err := c.surveys.Do(ctx, id.Namespace, func() (*survey, error) { return c.survey(ctx, id.Namespace, wanted) })
	if err != nil {
		return nil, err
	}
	if !found.suspended[id.Name] {
		history, err := c.decode(ctx, found.heads[id.Name])
		if err == nil && (history.Status == decide.Deployed || history.Status == decide.Absent) {
			return history, nil
		}
	}
	return c.Observe(ctx, id)
}

func (c *Client) survey(ctx context.Context, namespace string, wanted []string) (*survey, error) {
	found := &survey{heads: map[string][]Head{}}
	var lists errgroup.Group
	lists.Go(func() (err error) {
		found.suspended, err = c.Suspensions.Suspended(ctx, namespace)
		return err
	})
	if err := c.surveyRecords(ctx, namespace, wanted, found.heads); err != nil {
		_ = lists.Wait() // it has the same cause
		return nil, fmt.Errorf("read the releases in namespace %s: %w", namespace, err)
	}
	return found, lists.Wait()
}

func (c *Client) surveyRecords(ctx context.Context, namespace string, wanted []string, into map[string][]Head) error {
	newest := map[string]int{}
	current, err := c.store.list(ctx, namespace, "status!=superseded")
	if err != nil {
		return err
	}
	for _, head := range current {
		into[head.ID.Release] = append(into[head.ID.Release], head)
		newest[head.ID.Release] = max(newest[head.ID.Release], head.ID.Revision)
	}
	// The newest revision may itself be superseded, once somebody has deleted a later record by hand.
	lowest := math.MaxInt32
	for _, name := range wanted {
		lowest = min(lowest, newest[name])
	}
	later, err := c.store.listCached(ctx, namespace, fmt.Sprintf("status=superseded,version>%d", lowest))
	for _, head := range later {
		if head.ID.Revision > newest[head.ID.Release] {
			into[head.ID.Release] = append(into[head.ID.Release], head)
		}
	}
	return err
}

// Marked finds the releases that bear an owner's mark, in one namespace or, given "", in all.
func (c *Client) Marked(ctx context.Context, namespace, owner string) ([]spec.ID, error) {
	heads, err := c.store.list(ctx, namespace, ownerLabel+"="+owner)
	seen := map[spec.ID]bool{}
	var ids []spec.ID
	for _, head := range heads {
		if id := (spec.ID{Namespace: head.ID.Namespace, Name: head.ID.Release}); !seen[id] {
			seen[id] = true
			ids = append(ids, id)
		}
	}
	return ids, err
}
