package storage

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// Revision is what a record says of itself. What it deploys is decoded only on demand.
type Revision struct {
	spec.Provenance
	Number              int
	Status              spec.Status
	Chart, ChartVersion string
	Description         string
	// Time is when it was begun, by its writer's clock. Stored is the same by the cluster's, in whole seconds.
	Time, Stored time.Time
	// RollbackTo is the revision that it restores, if that is known.
	RollbackTo int
	// Unverified holds the checks that it has not passed.
	Unverified spec.Checks
	// Err is set if the record cannot be decoded. The rest then comes from its labels.
	Err error

	head   Head
	packed []byte
}

// Record decodes what the revision deploys. It is nil if that cannot be done.
func (r Revision) Record() *Record {
	raw, err := unpack(r.packed)
	if err != nil {
		return nil
	}
	record, _ := newRecord(r.head, raw)
	return record
}

// unfinished matches what Helm and helmright write of a revision that did not succeed, or that was uninstalled.
var unfinished = regexp.MustCompile(`^((Release|Install|Upgrade|Rollback) "[^"]*" failed|Abandoned while |` +
	`(Preparing (install|upgrade)|Initial install underway|Deletion in progress.*|Uninstallation complete|superseded by new release)$)`)

// Succeeded reports whether the revision was deployed, and passed its checks.
// Helm relabels some failures as superseded, so the description counts too.
func (r Revision) Succeeded() bool {
	deployed := r.Status == spec.Deployed || r.Status == spec.Superseded && !unfinished.MatchString(r.Description)
	return r.Err == nil && deployed && !r.Unverified.Any()
}

// IsRollback reports whether a rollback wrote the revision, whether or not it succeeded.
func (r Revision) IsRollback() bool {
	return r.RollbackTo > 0 || r.Status == spec.PendingRollback ||
		strings.HasPrefix(r.Description, `Rollback "`) || strings.HasPrefix(r.Description, "Abandoned while "+string(spec.PendingRollback))
}

// Revisions reads the revisions of releases in one namespace with a single list, newest first.
// It decodes only the newest limit of each, or all if limit is 0.
func (s *Store) Revisions(ctx context.Context, namespace string, names []string, limit int) (map[string][]Revision, error) {
	type packedRecord struct {
		head Head
		data []byte
	}
	found := make(map[string][]packedRecord, len(names))
	for _, name := range names {
		found[name] = nil
	}
	// With too many names for a selector, the other releases are dropped on arrival.
	selector := "name"
	if len(names) <= maxNamesInSelector {
		selector = namesSelector(names)
	}
	err := s.backend.scan(ctx, namespace, selector, func(head Head, data []byte) {
		records, wanted := found[head.ID.Release]
		if !wanted {
			return
		}
		at, _ := slices.BinarySearchFunc(records, head.ID.Revision, func(record packedRecord, revision int) int {
			return revision - record.head.ID.Revision
		})
		records = slices.Insert(records, at, packedRecord{head, data})
		found[head.ID.Release] = records[:min(len(records), cmp.Or(limit, len(records)))]
	})
	if err != nil {
		return nil, fmt.Errorf("read the releases in namespace %s: %w", namespace, err)
	}
	revisions := make(map[string][]Revision, len(found))
	var decoding errgroup.Group
	decoding.SetLimit(runtime.GOMAXPROCS(0))
	for name, records := range found {
		decoded := make([]Revision, len(records))
		revisions[name] = decoded
		decoding.Go(func() error {
			for i, record := range records {
				decoded[i] = decodeRevision(record.head, record.data)
			}
			return nil
		})
	}
	return revisions, decoding.Wait()
}

func decodeRevision(head Head, data []byte) Revision {
	stored := head.Metadata.CreationTimestamp.Time
	revision := Revision{Provenance: head.provenance(), Number: head.ID.Revision, Status: head.Status, Time: stored, Stored: stored}
	revision.head, revision.packed = head, data
	var start recordStart
	// The decoder's message is left out: it may quote the record, which holds secrets.
	if withUnpacked(data, start.read) != nil || start.Info.Status == "" {
		revision.Err = &UnreadableError{head.ID, errNotARelease}
	} else {
		revision.Status = start.Info.Status
		revision.Time = start.Info.LastDeployed.Time
		revision.Description = start.Info.Description
		revision.Chart = start.Chart.Metadata.Name
		revision.ChartVersion = start.Chart.Metadata.Version
	}
	if start.provenance.Run != "" {
		revision.Provenance = start.provenance
	}
	revision.Unverified = head.Unverified()
	revision.RollbackTo = head.rollbackTarget(start.Info.RollbackRevision, revision.Description)
	return revision
}

// recordStart is the fields that stand before the chart's files in a record, as Helm and helmright order it.
type recordStart struct {
	content
	provenance spec.Provenance
}

// read stops as soon as it has the info and the chart's metadata, so that most of the record is never unpacked.
func (s *recordStart) read(record io.Reader) error {
	decoder := json.NewDecoder(record)
	hasChart := false
	done := func() bool { return hasChart && s.Info.Status != "" }
	return eachField(decoder, done, func(name json.Token) error {
		switch name {
		case "info":
			return decoder.Decode(&s.Info)
		case "helmright":
			return decoder.Decode(&s.provenance)
		case "chart":
			return eachField(decoder, done, func(name json.Token) error {
				if name != "metadata" {
					return decoder.Decode(new(json.RawMessage))
				}
				hasChart = true
				return decoder.Decode(&s.Chart.Metadata)
			})
		}
		return decoder.Decode(new(json.RawMessage))
	})
}

// eachField has consume read the value of each field of a JSON object, until done.
func eachField(decoder *json.Decoder, done func() bool, consume func(name json.Token) error) error {
	if open, err := decoder.Token(); open != json.Delim('{') {
		return cmp.Or(err, errNotARelease)
	}
	for !done() {
		name, err := decoder.Token()
		if err != nil || name == json.Delim('}') {
			return err
		}
		if err := consume(name); err != nil {
			return err
		}
	}
	return nil
}

// Releases returns the head of each release's newest revision, in one namespace or, given "", in all.
// They are sorted by namespace and name.
func (s *Store) Releases(ctx context.Context, namespace string) ([]Head, error) {
	heads, err := s.backend.list(ctx, namespace, "name")
	slices.SortFunc(heads, func(a, b Head) int {
		return cmp.Or(cmp.Compare(a.ID.Namespace, b.ID.Namespace), cmp.Compare(a.ID.Release, b.ID.Release), b.ID.Revision-a.ID.Revision)
	})
	return slices.CompactFunc(heads, func(a, b Head) bool { return a.ID.Namespace == b.ID.Namespace && a.ID.Release == b.ID.Release }), err
}
