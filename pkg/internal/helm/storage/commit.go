package storage

import "github.com/helmright/helmright/pkg/internal/spec"

// ProvenanceOf says who wrote a revision, and from which commit. It is zero if that is not known.
func (h *History) ProvenanceOf(revision int) spec.Provenance {
	for _, head := range h.heads {
		if head.ID.Revision == revision {
			return head.provenance()
		}
	}
	return spec.Provenance{}
}
