package storage

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage/driver"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/helmright/helmright/pkg/internal/once"
)

// driverBackend keeps records through Helm's SQL or memory driver. These have no
// compare-and-swap, so an update compares and then writes, and relies on the Lease in between.
type driverBackend struct {
	open    func(namespace string) (driver.Driver, error)
	drivers once.Map[string, driver.Driver]
}

func (s *driverBackend) driver(ctx context.Context, namespace string) (driver.Driver, error) {
	if namespace == "" {
		return nil, errors.New("this needs HELM_DRIVER to be secret or configmap")
	}
	return s.drivers.Do(ctx, namespace, func() (driver.Driver, error) { return s.open(namespace) })
}

func (s *driverBackend) list(ctx context.Context, namespace, selector string) ([]Head, error) {
	wanted, err := labels.Parse(selector)
	if err != nil {
		return nil, err
	}
	records, err := s.driver(ctx, namespace)
	if err != nil {
		return nil, err
	}
	query := map[string]string{"owner": "helm"}
	if name, ok := wanted.RequiresExactMatch("name"); ok {
		query["name"] = name
	}
	found, err := records.Query(query)
	if err != nil && !errors.Is(err, driver.ErrReleaseNotFound) {
		return nil, err
	}
	var heads []Head
	for _, stored := range found {
		record, err := fromRelease(stored)
		if err != nil {
			return nil, err
		}
		if wanted.Matches(labels.Set(record.storedMetadata().Labels)) {
			heads = append(heads, record.Head)
		}
	}
	return heads, nil
}

func (s *driverBackend) listCached(ctx context.Context, namespace, selector string) ([]Head, error) {
	return s.list(ctx, namespace, selector)
}

func (s *driverBackend) scan(ctx context.Context, namespace, selector string, each func(Head, []byte)) error {
	heads, err := s.list(ctx, namespace, selector)
	for _, head := range heads {
		record, err := s.get(ctx, head.ID)
		if err != nil {
			return err
		}
		each(head, base64.StdEncoding.AppendEncode(nil, record.raw))
	}
	return err
}

// checksNote matches the end of a description that repeats checksLabel, since Helm's SQL driver never updates a label.
var checksNote = regexp.MustCompile(` \[checks (v1\.[a-z0-9.-]+)\]$`)

// withoutChecksNote returns the release with its checks back in their label.
func withoutChecksNote(stored *release.Release) *release.Release {
	if stored.Info == nil || !checksNote.MatchString(stored.Info.Description) {
		return stored
	}
	plain, info := *stored, *stored.Info
	match := checksNote.FindStringSubmatch(info.Description)
	info.Description = strings.TrimSuffix(info.Description, match[0])
	plain.Info = &info
	plain.Labels = labels.Merge(stored.Labels, labels.Set{checksLabel: match[1]})
	return &plain
}

func fromRelease(stored *release.Release) (*Record, error) {
	stored = withoutChecksNote(stored)
	raw, err := json.Marshal(stored)
	if err != nil {
		return nil, err
	}
	return newRecord(Head{
		ID:       RecordID{stored.Namespace, stored.Name, stored.Version},
		Metadata: metav1.ObjectMeta{Labels: maps.Clone(stored.Labels), ResourceVersion: fmt.Sprintf("%x", sha256.Sum256(raw))},
	}, raw)
}

func (s *driverBackend) get(ctx context.Context, id RecordID) (*Record, error) {
	records, err := s.driver(ctx, id.Namespace)
	if err != nil {
		return nil, err
	}
	stored, err := records.Get(id.objectName())
	if errors.Is(err, driver.ErrReleaseNotFound) {
		return nil, fmt.Errorf("%w: revision %d is gone", ErrConflict, id.Revision)
	} else if err != nil {
		return nil, err
	}
	return fromRelease(stored)
}

func (s *driverBackend) create(ctx context.Context, record *Record, dryRun []string) error {
	if dryRun != nil {
		return nil
	}
	err := s.write(ctx, record, driver.Driver.Create)
	if errors.Is(err, driver.ErrReleaseExists) {
		return fmt.Errorf("%w: revision %d", ErrConflict, record.ID.Revision)
	}
	return err
}

func (s *driverBackend) update(ctx context.Context, record *Record, dryRun []string) error {
	current, err := s.get(ctx, record.ID)
	if err != nil || dryRun != nil {
		return err
	}
	if current.Metadata.ResourceVersion != record.Metadata.ResourceVersion {
		return fmt.Errorf("%w: revision %d", ErrConflict, record.ID.Revision)
	}
	return s.write(ctx, record, driver.Driver.Update)
}

func (s *driverBackend) write(ctx context.Context, record *Record, write func(driver.Driver, string, *release.Release) error) error {
	records, err := s.driver(ctx, record.ID.Namespace)
	if err = errors.Join(err, context.Cause(ctx)); err != nil {
		return err
	}
	whole, err := record.whole()
	if err != nil {
		return err
	}
	whole.Labels = maps.Clone(record.Metadata.Labels)
	maps.DeleteFunc(whole.Labels, func(name, _ string) bool { return slices.Contains(driver.GetSystemLabels(), name) })
	if checks := whole.Labels[checksLabel]; checks != "" {
		whole.Info.Description += " [checks " + checks + "]"
	}
	if err := write(records, record.ID.objectName(), whole); err != nil {
		return err
	}
	written, err := s.get(ctx, record.ID)
	if err == nil {
		record.Metadata = written.Metadata
	}
	return err
}

func (s *driverBackend) remove(ctx context.Context, head Head, dryRun []string) error {
	records, err := s.driver(ctx, head.ID.Namespace)
	if err = errors.Join(err, context.Cause(ctx)); err != nil || dryRun != nil {
		return err
	}
	if _, err := records.Delete(head.ID.objectName()); !errors.Is(err, driver.ErrReleaseNotFound) {
		return err
	}
	return nil
}
