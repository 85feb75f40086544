package planner

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/helm/storage"
)

// crdOutcome is how a stream of CRDs stands to the cluster.
type crdOutcome struct {
	stream  string
	changes []change.Change
	storage.ComparedCRDs
}

// compareCRDDir gives the changes to the chart's crds/, and notes the differences that stay.
func (d *drafter) compareCRDDir(ctx context.Context, rendered *render.Rendered, unchanged bool) ([]change.Change, error) {
	toWrite := rendered.CRDsToWrite(d.Options)
	stream := rendered.CRDs
	if unchanged && stream != toWrite && helm.HasStoredCRDs(d.history, rendered) {
		// CRDs can take megabytes, and they were named with the upgrade that brought them.
		stream = toWrite
	}
	if stream == "" || d.Options.SkipCRDs && toWrite == "" {
		return nil, nil
	}
	if d.crds.stream != stream {
		outcome, err := d.compareCRDs(ctx, stream)
		if toWrite == "" && apierrors.IsForbidden(err) {
			return nil, nil // an upgrade needs no RBAC permissions on them
		}
		if err != nil {
			return nil, err
		}
		d.crds = outcome
	}
	d.Facts.StaleCRDs = d.crds.Stale
	changes := slices.Clone(d.crds.changes)
	if !rendered.Install {
		// An install's render knows these kinds already. That of an upgrade learns here which of them it brings.
		d.expected = d.expected.With(DefinedBy(slices.DeleteFunc(slices.Clone(changes), func(c change.Change) bool { return c.Before != nil })))
	}
	return changes, nil
}

func (d *drafter) compareCRDs(ctx context.Context, stream string) (crdOutcome, error) {
	outcome := crdOutcome{stream: stream}
	outcome.Chart = fmt.Sprintf("%x", sha256.Sum256([]byte(stream)))
	if noted := d.history.ComparedCRDs(); noted != nil && d.stillHolds(ctx, *noted, outcome) {
		outcome.ComparedCRDs = *noted
		return outcome, nil
	}
	wanted, err := d.parser(d.expected).Wanted(stream)
	if err != nil {
		return outcome, err
	}
	comparison, err := d.cluster.Objects.CompareCRDs(ctx, wanted)
	outcome.Live = comparison.Live
	for _, crd := range comparison.Differing {
		c := d.NewChange(change.CRDs, crd.Before, &crd.After)
		c.Templated = render.IsTemplatedCRD(crd.Source)
		switch op, obstacle := change.Classify(c, d.Options); {
		case obstacle.Is(change.StaleCRD):
			outcome.Stale = append(outcome.Stale, crd.Name)
		case op != change.Keep:
			outcome.changes = append(outcome.changes, c)
		}
	}
	slices.SortStableFunc(outcome.changes, change.ByObject)
	return outcome, err
}

// stillHolds reports whether a new comparison would give what an earlier one has.
func (d *drafter) stillHolds(ctx context.Context, noted storage.ComparedCRDs, now crdOutcome) bool {
	if noted.Chart != now.Chart || len(noted.Stale) > 0 && d.Options.UpgradeCRDs {
		return false
	}
	return noted.Live == d.cluster.Objects.LiveDigest(ctx, d.parser(d.expected).Identities(now.stream))
}

// toNote is nil unless the outcome will still hold once the release is written.
func (o crdOutcome) toNote() *storage.ComparedCRDs {
	if o.stream == "" || len(o.changes) > 0 {
		return nil
	}
	return &o.ComparedCRDs
}
