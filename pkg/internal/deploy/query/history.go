package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/deploy/planner"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/phrase"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/internal/ui/diff"
	"github.com/helmright/helmright/pkg/report"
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
	// Images lists the containers whose image the revision changed.
	Images []report.Image `json:"images,omitempty"`
	// Diff is the masked text of its changes, if that was asked for.
	Diff string `json:"diff,omitempty"`

	// release is the name that messages use.
	release string
}

// HistoryOptions says which revisions History lists.
type HistoryOptions struct {
	// Max is the most revisions of each release, or 0 for all.
	Max int
	// Since, unless it is 0, leaves out the older revisions, and puts those of all releases into one order.
	Since time.Duration
	// Printer, if set, gives each revision's diff.
	Printer *diff.Printer
}

// History lists the revisions of the selected releases, newest first.
// If some records cannot be decoded, it returns an error and also the rows, of which theirs hold what the labels say.
func (q *Querier) History(ctx context.Context, stages spec.Stages, options HistoryOptions) ([]HistoryRow, error) {
	located, err := (&planner.Planner{Clusters: q.Clusters}).Locate(stages)
	if err != nil {
		return nil, err
	}
	limit := options.Max
	if limit > 0 {
		limit++ // the oldest that is listed is compared with the one before it
	}
	found, err := q.Revisions(ctx, located.Steps, limit)
	if err != nil {
		return nil, err
	}
	revisions := make([][]storage.Revision, len(located.Steps))
	listed := make([]int, len(located.Steps))
	for i, step := range located.Steps {
		revisions[i] = found[step.ID]
		listed[i] = options.count(revisions[i])
		if len(revisions[i]) == 0 && step.Installed {
			q.Log.Info("not installed, so it has no history", "release", step.Name)
		}
	}
	if err := q.learnQuotedSecrets(located.Steps, revisions); err != nil {
		return nil, err
	}
	changes, err := q.compareRevisions(ctx, located.Steps, revisions, listed, options.Printer)
	if err != nil {
		return nil, err
	}
	rows := []HistoryRow{}
	var errs []error
	for i, step := range located.Steps {
		for n, revision := range revisions[i][:listed[i]] {
			if revision.Err != nil {
				errs = append(errs, fmt.Errorf("%s: %w", step.Name, revision.Err))
			}
			rows = append(rows, q.historyRow(step, revision, changes[i][n]))
		}
	}
	if options.Since > 0 {
		slices.SortStableFunc(rows, func(a, b HistoryRow) int { return b.Time.Compare(a.Time) })
	}
	return rows, errors.Join(errs...)
}

// count says how many of a release's revisions, newest first, are listed.
func (o HistoryOptions) count(revisions []storage.Revision) int {
	count := min(len(revisions), cmp.Or(o.Max, len(revisions)))
	for o.Since > 0 && count > 0 && time.Since(revisions[count-1].Time) > o.Since {
		count--
	}
	return count
}

func (q *Querier) historyRow(step plan.Step, revision storage.Revision, change revisionChange) HistoryRow {
	return HistoryRow{
		Name: step.ID.Name, Namespace: step.ID.Namespace, Context: step.ID.Context, Environment: step.Environment, release: step.Name,
		Revision: revision.Number, Status: revision.Status, Chart: revision.Chart, Version: revision.ChartVersion,
		Time: revision.Time.UTC(), Description: q.Masker.For(step.Name).Mask(revision.Description), Provenance: revision.Provenance,
		Images: change.images, Diff: change.diff,
	}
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
func (q *Querier) learnQuotedSecrets(steps []plan.Step, revisions [][]storage.Revision) error {
	for i, step := range steps {
		client, err := q.Clients(step.Declared.Context)
		if err != nil {
			return err
		}
		for _, revision := range revisions[i] {
			if revision.Run != "" || !strings.Contains(revision.Description, " failed") {
				continue
			}
			record := revision.Record()
			if record == nil {
				return fmt.Errorf("%s: revision %d cannot be decoded, so its description could not be masked", step.Name, revision.Number)
			}
			client.LearnRecordSecrets(record, nil)
			client.LearnSecrets(streamOf(record))
		}
	}
	return nil
}

// PrintHistory prints a table of revisions.
func (q *Querier) PrintHistory(history []HistoryRow) {
	header := []string{"RELEASE", "REV", "STATUS", "CHART", "AGE", "RUN", "USER", "DESCRIPTION"}
	rows := make([][]string, len(history))
	for i, row := range history {
		rows[i] = []string{
			row.release, strconv.Itoa(row.Revision), string(row.Status), cmp.Or(row.Version, "-"),
			row.age(), cmp.Or(row.Run, "-"), cmp.Or(row.User, "-"), row.summary(),
		}
	}
	q.Console.Table(header, rows)
}

// PrintHistoryDiffs prints a line for each revision, and its diff below that.
func (q *Querier) PrintHistoryDiffs(history []HistoryRow) {
	for _, row := range history {
		heading := fmt.Sprintf("%s: revision %d, %s, %s ago", row.release, row.Revision, row.Status, row.age())
		if row.User != "" {
			heading += ", by " + row.User
		}
		q.Console.Diff(heading+": "+row.summary(), row.Diff)
	}
}

func (row HistoryRow) age() string { return duration.ShortHumanDuration(max(time.Since(row.Time), 0)) }

// summary is the description, the commit and the new images.
func (row HistoryRow) summary() string {
	text := row.Description
	if row.Commit != "" {
		text += " (commit " + row.Commit[:min(len(row.Commit), shortCommit)]
		if row.Dirty != nil && *row.Dirty {
			text += ", dirty"
		}
		text += ")"
	}
	var images []string
	for _, image := range row.Images {
		if !slices.Contains(images, image.To) {
			images = append(images, image.To)
		}
	}
	if len(images) > 0 {
		text += "; now runs " + phrase.List(images, 3)
	}
	return text
}
