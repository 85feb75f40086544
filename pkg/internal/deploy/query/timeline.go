package query

import (
	"context"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/helmright/helmright/pkg/internal/deploy/objects"
	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/ui/diff"
	"github.com/helmright/helmright/pkg/report"
)

// revisionChange is how a revision differs from the one before it. It is masked.
type revisionChange struct {
	images []report.Image
	diff   string
}

// compareRevisions compares each release's first few revisions, as listed says, with those before them.
// Without a printer it looks only for images.
func (q *Querier) compareRevisions(
	ctx context.Context, steps []plan.Step, revisions [][]storage.Revision, listed []int, printer *diff.Printer,
) ([][]revisionChange, error) {
	changes := make([][]revisionChange, len(steps))
	var comparing errgroup.Group
	comparing.SetLimit(runtime.GOMAXPROCS(0))
	for i, step := range steps {
		changes[i] = make([]revisionChange, listed[i])
		comparing.Go(func() error {
			client, err := q.Clients(step.Declared.Context)
			if err != nil || listed[i] == 0 {
				return err
			}
			c := revisionComparer{Querier: q, client: client, step: step, printer: printer}
			newer := revisions[i][0].Record()
			for n := 0; n < listed[i] && err == nil && ctx.Err() == nil; n++ {
				var older *storage.Record
				if n+1 < len(revisions[i]) {
					older = revisions[i][n+1].Record()
				}
				// Nothing can be said of a revision whose predecessor has been dropped or cannot be read.
				if newer != nil && (older != nil || revisions[i][n].Number == 1) {
					changes[i][n], err = c.compare(older, newer)
				}
				newer = older
			}
			return err
		})
	}
	if err := comparing.Wait(); err != nil {
		return nil, err
	}
	return changes, context.Cause(ctx)
}

type revisionComparer struct {
	*Querier
	client  *helm.Client
	step    plan.Step
	printer *diff.Printer
}

// compare takes nil for the record before the first.
func (c revisionComparer) compare(older, newer *storage.Record) (found revisionChange, err error) {
	before, after := c.differingObjects(older, newer), c.differingObjects(newer, older)
	changes := diff.Compare(before, after)
	for _, change := range changes {
		if change.Before != nil && change.After != nil {
			found.images = append(found.images, objects.Images(*change.Before, *change.After)...)
		}
	}
	if len(found.images) == 0 && c.printer == nil {
		return found, nil
	}
	c.learnSecrets(older, newer)
	diff.LearnFormerSecrets(c.Masker, changes)
	masker := c.Masker.For(c.step.Name)
	for i, image := range found.images {
		found.images[i].From, found.images[i].To = masker.MaskChange(image.From, image.To)
		found.images[i].Name = masker.MaskName(image.Name)
	}
	if c.printer != nil {
		found.diff, err = c.printer.For(c.step.Name).Text(changes, c.step.Options.SuppressLines)
	}
	return found, err
}

func (c revisionComparer) learnSecrets(older, newer *storage.Record) {
	for _, pair := range [][2]*storage.Record{{older, newer}, {newer, older}} {
		if record, other := pair[0], pair[1]; record != nil {
			c.client.LearnRecordSecrets(record, nil)
			c.client.LearnSecrets(streamOf(record))
			c.client.LearnSecretsBeside(record, other)
		}
	}
}

func streamOf(record *storage.Record) string {
	if record == nil {
		return ""
	}
	return record.Manifest + "\n" + record.Hooks.Stream(storage.EveryHook)
}

// differingObjects parses only the documents that the other record lacks, since most of two revisions is the same.
func (c revisionComparer) differingObjects(record, other *storage.Record) []manifest.Object {
	const separator = "\n---\n"
	others := map[string]bool{}
	for document := range strings.SplitSeq(streamOf(other), separator) {
		others[document] = true
	}
	differing := slices.DeleteFunc(strings.Split(streamOf(record), separator), func(document string) bool {
		return others[document] || c.printer == nil && !strings.Contains(document, "image")
	})
	parsed, _ := manifest.Parse(strings.Join(differing, separator)) // Helm stores no manifest that cannot be parsed
	for i := range parsed {
		if parsed[i].Namespace == "" {
			parsed[i].Namespace = c.step.ID.Namespace
		}
	}
	return parsed
}
