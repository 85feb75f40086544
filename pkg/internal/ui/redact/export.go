package redact

import (
	"bytes"
	"slices"
)

// Secrets is a Masker's list, in the clear, for a saved plan to carry to another run.
// Its JSON is a stored format. The values are bytes because a secret need not be UTF-8.
type Secrets struct {
	FromSources [][]byte `json:"fromSources,omitempty"`
	FromObjects [][]byte `json:"fromObjects,omitempty"`
}

// Export returns every secret that the Masker knows, in a stable order.
func (m *Masker) Export() Secrets {
	m.mu.RLock()
	defer m.mu.RUnlock()
	var all Secrets
	for s := range m.known {
		if s.sourced {
			all.FromSources = append(all.FromSources, []byte(s.text))
		} else {
			all.FromObjects = append(all.FromObjects, []byte(s.text))
		}
	}
	slices.SortFunc(all.FromSources, bytes.Compare)
	slices.SortFunc(all.FromObjects, bytes.Compare)
	return all
}

// Import adds the secrets that another Masker exported.
func (m *Masker) Import(all Secrets) {
	for _, text := range all.FromSources {
		m.add(secret{text: string(text), sourced: true})
	}
	for _, text := range all.FromObjects {
		m.add(secret{text: string(text)})
	}
}
