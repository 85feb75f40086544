package storage

import (
	"encoding/json"
	"slices"
	"strconv"
)

// extension is what helmright adds to a record's payload. Helm ignores it. It is a stored format.
type extension struct {
	Version int `json:"version"`
	// SecretValues holds the paths of the values that came from a secret source. Once the
	// secret is rotated or its reference is gone, nothing else says that they need masking.
	SecretValues [][]string `json:"secretValues,omitempty"`
}

func (s *Store) extensionFor(values map[string]any) *extension {
	paths := s.secretPaths(values, nil)
	slices.SortFunc(paths, slices.Compare)
	return &extension{Version: 1, SecretValues: paths}
}

func (s *Store) secretPaths(value any, path []string) (paths [][]string) {
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			paths = append(paths, s.secretPaths(inner, append(path, key))...)
		}
	case []any:
		for i, inner := range value {
			paths = append(paths, s.secretPaths(inner, append(path, strconv.Itoa(i)))...)
		}
	default:
		if s.masker.HoldsSourced(value) {
			paths = append(paths, slices.Clone(path))
		}
	}
	return paths
}

// LearnStoredSecrets has the stored revisions' secret values masked: those that the records
// name, and those at the places where the present values have a secret.
func (s *Store) LearnStoredSecrets(history *History, present map[string]any) {
	presentPaths := s.secretPaths(present, nil)
	for _, record := range history.sinceGood {
		paths := presentPaths
		if record.Extension != nil {
			paths = slices.Concat(paths, record.Extension.SecretValues)
		}
		var stored struct {
			Config any `json:"config"`
		}
		if len(paths) == 0 || json.Unmarshal(record.raw, &stored) != nil {
			continue
		}
		for _, path := range paths {
			s.masker.AddValues(valueAt(stored.Config, path))
		}
	}
}

func valueAt(value any, path []string) any {
	for _, key := range path {
		switch inner := value.(type) {
		case map[string]any:
			value = inner[key]
		case []any:
			i, err := strconv.Atoi(key)
			if err != nil || i < 0 || i >= len(inner) {
				return nil
			}
			value = inner[i]
		default:
			return nil
		}
	}
	return value
}

// NamesItsSecrets reports whether every revision that matters says which of its values are secret.
func (h *History) NamesItsSecrets() bool {
	return !slices.ContainsFunc(h.sinceGood, func(record *Record) bool { return record.Extension == nil })
}
