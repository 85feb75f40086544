package redact

import (
	"bytes"
	"slices"
)

// Secrets is a Masker's list, in the clear, for a saved plan to carry to another run.
// The values are bytes because a secret need not be UTF-8.
type Secrets struct {
	FromSources [][]byte
	FromObjects [][]byte
	// Holders names the Secrets that have each ordinary word, and Owners the releases that have each Secret.
	Holders map[string][]string
	Owners  map[string][]string
}

// Export returns every secret that the Masker knows, in a stable order.
func (m *Masker) Export() Secrets {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.words.readManifests()
	all := Secrets{Holders: m.words.holders.lists(), Owners: m.words.owners.lists()}
	for s := range m.known {
		if s.sourced {
			all.FromSources = append(all.FromSources, []byte(s.text))
		} else {
			all.FromObjects = append(all.FromObjects, []byte(s.text))
		}
	}
	slices.SortFunc(all.FromSources, bytes.Compare)
	slices.SortFunc(all.FromObjects, bytes.Compare)
	all.FromObjects = slices.CompactFunc(all.FromObjects, bytes.Equal)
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
	m.mu.Lock()
	defer m.mu.Unlock()
	for word, holders := range all.Holders {
		// Adding the word has just noted it as that of an unknown Secret.
		delete(m.words.holders[word], "")
		m.words.holders.add(word, holders...)
	}
	for holder, releases := range all.Owners {
		m.words.owners.add(holder, releases...)
	}
}
