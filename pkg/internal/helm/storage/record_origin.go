package storage

import "github.com/helmright/helmright/pkg/internal/spec"

// Provenance says who deployed the revision, as far as its labels say.
func (r *Record) Provenance() spec.Provenance {
	return r.provenance()
}

// LearnSecretsBeside has those of a record's values masked that stand where another revision, which may be nil, has a secret.
func (s *Store) LearnSecretsBeside(record, other *Record) {
	if other != nil {
		s.LearnRecordSecrets(other, nil)
		s.LearnRecordSecrets(record, other.values())
	}
}
