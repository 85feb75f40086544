package storage

import (
	"context"
	"fmt"
	"maps"
	"strconv"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// memoryBackend keeps records until the process ends.
type memoryBackend struct {
	mu      sync.Mutex
	records map[RecordID]memoryRecord
	writes  int
}

type memoryRecord struct {
	metadata metav1.ObjectMeta
	raw      []byte
}

func (m memoryRecord) head() Head { return headOf(*m.metadata.DeepCopy()) }

func (s *memoryBackend) matching(namespace, selector string) ([]memoryRecord, error) {
	wanted, err := labels.Parse(selector)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	var found []memoryRecord
	for id, record := range s.records {
		if (namespace == "" || id.Namespace == namespace) && wanted.Matches(labels.Set(record.metadata.Labels)) {
			found = append(found, record)
		}
	}
	return found, nil
}

func (s *memoryBackend) list(_ context.Context, namespace, selector string) ([]Head, error) {
	found, err := s.matching(namespace, selector)
	heads := make([]Head, len(found))
	for i, record := range found {
		heads[i] = record.head()
	}
	return heads, err
}

func (s *memoryBackend) listCached(ctx context.Context, namespace, selector string) ([]Head, error) {
	return s.list(ctx, namespace, selector)
}

func (s *memoryBackend) scan(_ context.Context, namespace, selector string, each func(Head, []byte)) error {
	found, err := s.matching(namespace, selector)
	for _, record := range found {
		data, err := pack(record.raw)
		if err != nil {
			return err
		}
		each(record.head(), data)
	}
	return err
}

func (s *memoryBackend) get(_ context.Context, id RecordID) (*Record, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	record, found := s.records[id]
	if !found {
		return nil, fmt.Errorf("%w: revision %d is gone", ErrConflict, id.Revision)
	}
	return newRecord(record.head(), record.raw)
}

// create is update, as a new record and a missing one both have no resource version.
func (s *memoryBackend) create(ctx context.Context, record *Record, dryRun []string) error {
	return s.update(ctx, record, dryRun)
}

func (s *memoryBackend) update(ctx context.Context, record *Record, dryRun []string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.records[record.ID].metadata.ResourceVersion != record.Metadata.ResourceVersion {
		return fmt.Errorf("%w: revision %d", ErrConflict, record.ID.Revision)
	}
	if err := context.Cause(ctx); err != nil || dryRun != nil {
		return err
	}
	s.writes++
	record.Metadata = record.storedMetadata()
	record.Metadata.ResourceVersion = strconv.Itoa(s.writes)
	stored := memoryRecord{record.Metadata, record.raw}
	stored.metadata.Labels = maps.Clone(stored.metadata.Labels)
	s.records[record.ID] = stored
	return nil
}

func (s *memoryBackend) remove(ctx context.Context, head Head, dryRun []string) error {
	if err := context.Cause(ctx); err != nil || dryRun != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.records, head.ID)
	return nil
}
