package storage

import (
	"context"
	"fmt"
	"slices"
)

// LearnRollbackSecrets has the secrets on both sides of a rollback masked. Plain Helm's records do not say which
// values are secret, so a value also counts if it stands where the other side has a secret.
func (s *Store) LearnRollbackSecrets(ctx context.Context, history *History, target RecordID) error {
	earlier, err := s.backend.get(ctx, target)
	if err != nil {
		return fmt.Errorf("read revision %d: %w", target.Revision, err)
	}
	for _, record := range slices.Concat(history.sinceGood, []*Record{earlier}) {
		s.LearnRecordSecrets(record, nil)
	}
	earlierValues := earlier.values()
	for _, record := range history.sinceGood {
		s.LearnRecordSecrets(earlier, record.values())
		s.LearnRecordSecrets(record, earlierValues)
	}
	return nil
}
