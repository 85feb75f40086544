package storage

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
)

// extension is what helmright adds to a record's payload. Helm ignores it. It is a stored format.
type extension struct {
	Version int `json:"version"`
	// SecretValues holds the paths of the values that came from a secret source or a variable. Once the
	// secret is rotated or its reference is gone, nothing else says that they need masking.
	SecretValues [][]string `json:"secretValues,omitempty"`
	// SecretFields does the same for the objects, which a patch or a template may put a secret into.
	SecretFields []secretField `json:"secretFields,omitempty"`
	CRDs         *ComparedCRDs `json:"crds,omitempty"`
}

// secretField is a field of an object that holds something from a secret source.
type secretField struct {
	Kind string   `json:"kind"`
	Name string   `json:"name"`
	Path []string `json:"path"`
	// Spans has the start and end of each secret, in a text of Length bytes.
	Spans  [][2]int `json:"spans"`
	Length int      `json:"length"`
}

// newExtension notes where a revision has secrets.
func (s *Store) newExtension(deployed Content) *extension {
	noted := &extension{Version: 1, CRDs: deployed.ComparedCRDs}
	eachScalar(deployed.Values, nil, func(path []string, value any) {
		if s.masker.HoldsExternal(value) {
			noted.SecretValues = append(noted.SecretValues, slices.Clone(path))
		}
	})
	if !s.masker.HoldsExternal(append(deployed.Hooks.Manifests(), deployed.Manifest)) {
		return noted
	}
	for _, object := range deployed.objects() {
		eachScalar(object.Body, nil, func(path []string, value any) {
			// A Secret's data needs no note.
			if object.Kind == "Secret" && path[0] != "metadata" {
				return
			}
			text := fmt.Sprint(value)
			if spans := s.masker.ExternalSpans(text); len(spans) > 0 {
				noted.SecretFields = append(noted.SecretFields, secretField{object.Kind, object.Name, slices.Clone(path), spans, len(text)})
			}
		})
	}
	return noted
}

// eachScalar visits the scalars of a tree in a stable order. It reuses path.
func eachScalar(value any, path []string, visit func(path []string, value any)) {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			eachScalar(value[key], append(path, key), visit)
		}
	case []any:
		for i, inner := range value {
			eachScalar(inner, append(path, strconv.Itoa(i)), visit)
		}
	default:
		visit(path, value)
	}
}

// LearnStoredSecrets has the stored revisions' secrets masked: those that the records
// name, and the values that stood where the present ones have a secret.
func (s *Store) LearnStoredSecrets(history *History, present map[string]any) {
	for _, record := range history.sinceGood {
		s.LearnRecordSecrets(record, present)
	}
}

// LearnRecordSecrets is LearnStoredSecrets for one revision. present may be nil.
func (s *Store) LearnRecordSecrets(record *Record, present map[string]any) {
	s.NoteSecretOwner(record.ID.Release, Content{Manifest: record.Manifest, Hooks: record.Hooks})
	noted := cmp.Or(record.Extension, &extension{})
	if len(noted.SecretFields) > 0 {
		s.learnFields(noted.SecretFields, Content{Manifest: record.Manifest, Hooks: record.Hooks})
	}
	stored := record.values()
	s.masker.AddCredentials(record.ID.Release, stored)
	for _, path := range noted.SecretValues {
		s.masker.AddValues(valueAt(stored, path))
	}
	if s.masker.HoldsExternal(present) {
		s.masker.AddFormerValues(stored, present)
	}
}

// NoteSecretOwner tells the masker that the Secrets in content are the release's own.
func (s *Store) NoteSecretOwner(release string, content Content) {
	s.masker.For(release).Own(append(content.Hooks.Manifests(), content.Manifest)...)
}

func (s *Store) learnFields(fields []secretField, content Content) {
	byObject := map[[2]string][]secretField{}
	for _, field := range fields {
		key := [2]string{field.Kind, field.Name}
		byObject[key] = append(byObject[key], field)
	}
	for _, object := range content.objects() {
		for _, field := range byObject[[2]string{object.Kind, object.Name}] {
			text := fmt.Sprint(valueAt(object.Body, field.Path))
			for _, span := range field.Spans {
				if start, end := span[0], span[1]; len(text) == field.Length && 0 <= start && start < end && end <= len(text) {
					s.masker.Add(text[start:end])
				}
			}
		}
	}
}

// objects leaves out what cannot be parsed, which is an error where it is applied.
func (c Content) objects() []manifest.Object {
	objects, _ := manifest.Parse(c.Manifest)
	hooks, _ := manifest.Parse(c.Hooks.Stream(EveryHook))
	return append(objects, hooks...)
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

// ListsSecretValues reports whether every revision that matters says which of its values are secret.
func (h *History) ListsSecretValues() bool {
	return !slices.ContainsFunc(h.sinceGood, func(record *Record) bool { return record.Extension == nil })
}
