package redact

import (
	"maps"
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

// words knows which releases hide each ordinary word that a Secret holds. "postgres" may
// be one release's password, but in another's output it is the name of an image.
type words struct {
	// holders maps a word to the Secrets that contain it, and owners maps a Secret to its releases.
	holders, owners relation
	// unread holds manifests by release. A run that knows no ordinary word never parses them.
	unread relation
}

func newWords() words { return words{holders: relation{}, owners: relation{}, unread: relation{}} }

// For returns a Masker for the output of one release, given as [context/][namespace/]name. It shares m's secrets,
// and leaves the ordinary words in other releases' Secrets readable. Releases of one name count as one.
func (m *Masker) For(release string) *Masker {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.words.readManifests()
	return &Masker{registry: m.registry, release: release[strings.LastIndex(release, "/")+1:]}
}

// Own says that the Secrets in the manifests belong to the Masker's release.
// The words of a Secret that no release owns are hidden everywhere.
func (m *Masker) Own(manifests ...string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, stream := range manifests {
		if strings.Contains(stream, "Secret") {
			m.words.unread.add(m.release, stream)
		}
	}
}

func (w words) hold(word, holder string) { w.holders.add(word, holder) }

func (w words) readManifests() {
	if len(w.holders) == 0 {
		return
	}
	for release, streams := range w.unread {
		for stream := range streams {
			for document := range strings.SplitSeq(stream, "\n---\n") {
				w.readDocument(release, document)
			}
		}
	}
	clear(w.unread)
}

func (w words) readDocument(release, document string) {
	if !mentionsSecretKind.MatchString(document) {
		return
	}
	// A Secret that cannot be parsed stays without an owner.
	objects, _ := manifest.Parse(document)
	for _, object := range objects {
		for _, body := range appendSecrets(nil, object.Body) {
			if name := secretName(body); name != "" {
				w.owners.add(name, release)
			}
		}
	}
}

// leavesReadable reports whether only the Secrets of other releases hold the word. The caller holds mu.
func (m *Masker) leavesReadable(word string) bool {
	if m.release == "" || len(m.words.unread[m.release]) > 0 {
		return false
	}
	for holder := range m.words.holders[word] {
		if owners := m.words.owners[holder]; len(owners) == 0 || owners[m.release] {
			return false
		}
	}
	return len(m.words.holders[word]) > 0
}

// relation gives each key a set of texts.
type relation map[string]map[string]bool

func (r relation) add(key string, texts ...string) {
	if r[key] == nil {
		r[key] = map[string]bool{}
	}
	for _, text := range texts {
		r[key][text] = true
	}
}

func (r relation) lists() map[string][]string {
	lists := map[string][]string{}
	for key, set := range r {
		lists[key] = slices.Sorted(maps.Keys(set))
	}
	return lists
}
