package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/deploy/planner"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// shortCommit is how much of a commit's ID a table shows.
const shortCommit = 7

// HistoryRow is one revision, masked. docs/history.schema.json describes its JSON.
type HistoryRow struct {
	Name        string      `json:"name"`
	Namespace   string      `json:"namespace"`
	Context     string      `json:"context"`
	Environment string      `json:"environment"`
	Revision    int         `json:"revision"`
	Status      spec.Status `json:"status"`
	Chart       string      `json:"chart"`
	Version     string      `json:"version"`
	Time        time.Time   `json:"time"`
	Description string      `json:"description"`
	spec.Provenance

	// release is the name that messages use.
	release string
}

// History lists the revisions of the selected releases, newest first, at most limit of each, or all if that is 0.
// If some records cannot be decoded, it returns an error and also the rows, of which theirs hold what the labels say.
func (q *Querier) History(ctx context.Context, stages spec.Stages, limit int) ([]HistoryRow, error) {
	located, err := (&planner.Planner{Clusters: q.Clusters}).Locate(stages)
	if err != nil {
		return nil, err
	}
	revisions, err := q.Revisions(ctx, located.Steps, limit)
	if err == nil {
		err = q.learnQuotedSecrets(ctx, located.Steps, revisions)
	}
	if err != nil {
		return nil, err
	}
	rows := []HistoryRow{}
	var errs []error
	for _, step := range located.Steps {
		if len(revisions[step.ID]) == 0 && step.Installed {
			q.Log.Info("not installed, so it has no history", "release", step.Name)
		}
		for _, revision := range revisions[step.ID] {
			if revision.Err != nil {
				errs = append(errs, fmt.Errorf("%s: %w", step.Name, revision.Err))
			}
			rows = append(rows, HistoryRow{
				Name: step.ID.Name, Namespace: step.ID.Namespace, Context: step.ID.Context, Environment: step.Environment, release: step.Name,
				Revision: revision.Number, Status: revision.Status, Chart: revision.Chart, Version: revision.ChartVersion,
				Time: revision.Time.UTC(), Description: q.Masker.For(step.Name).Mask(revision.Description), Provenance: revision.Provenance,
			})
		}
	}
	return rows, errors.Join(errs...)
}

// Revisions reads the steps' revisions with one list for each namespace.
func (q *Querier) Revisions(ctx context.Context, steps []plan.Step, limit int) (map[spec.ID][]storage.Revision, error) {
	names, contexts := map[spec.ID][]string{}, map[spec.ID]string{}
	for _, step := range steps {
		place := step.ID.Place()
		names[place] = append(names[place], step.ID.Name)
		contexts[place] = step.Declared.Context
	}
	var (
		mu    sync.Mutex
		all   = make(map[spec.ID][]storage.Revision, len(steps))
		lists errgroup.Group
	)
	lists.SetLimit(maxReads)
	for place := range names {
		lists.Go(func() error {
			client, err := q.Clients(contexts[place])
			if err != nil {
				return err
			}
			found, err := client.Revisions(ctx, place.Namespace, names[place], limit)
			mu.Lock()
			defer mu.Unlock()
			for name, revisions := range found {
				all[spec.ID{Context: place.Context, Namespace: place.Namespace, Name: name}] = revisions
			}
			return err
		})
	}
	return all, lists.Wait()
}

// learnQuotedSecrets has the Secrets of plain Helm's failed revisions masked.
// Helm stores errors as they are, and one may quote an object.
func (q *Querier) learnQuotedSecrets(ctx context.Context, steps []plan.Step, revisions map[spec.ID][]storage.Revision) error {
	var reads errgroup.Group
	reads.SetLimit(maxReads)
	for _, step := range steps {
		for _, revision := range revisions[step.ID] {
			if revision.Run != "" || !strings.Contains(revision.Description, " failed") {
				continue
			}
			reads.Go(func() error {
				client, err := q.Clients(step.Declared.Context)
				if err != nil {
					return err
				}
				id := storage.RecordID{Namespace: step.ID.Namespace, Release: step.ID.Name, Revision: revision.Number}
				record, err := client.Store.Get(ctx, id)
				if err != nil {
					return fmt.Errorf("%s: read revision %d: %w", step.Name, revision.Number, err)
				}
				client.LearnRecordSecrets(record, nil)
				client.LearnSecrets(record.Manifest + "\n" + record.Hooks.Stream(storage.EveryHook))
				return nil
			})
		}
	}
	return reads.Wait()
}

// PrintHistory prints a table of revisions.
func (q *Querier) PrintHistory(history []HistoryRow) {
	header := []string{"RELEASE", "REV", "STATUS", "CHART", "AGE", "RUN", "USER", "DESCRIPTION"}
	rows := make([][]string, len(history))
	for i, row := range history {
		description := row.Description
		if row.Commit != "" {
			description += " (commit " + row.Commit[:min(len(row.Commit), shortCommit)]
			if row.Dirty != nil && *row.Dirty {
				description += ", dirty"
			}
			description += ")"
		}
		rows[i] = []string{
			row.release, strconv.Itoa(row.Revision), string(row.Status), cmp.Or(row.Version, "-"),
			duration.ShortHumanDuration(max(time.Since(row.Time), 0)), cmp.Or(row.Run, "-"), cmp.Or(row.User, "-"), description,
		}
	}
	q.Console.Table(header, rows)
}
