package storage

// ComparedCRDs is the outcome of comparing a chart's crds/ with a cluster in which none of them had to be written.
// CRDs can take megabytes, so the next upgrade compares them only if one side has changed. It is a stored format.
type ComparedCRDs struct {
	// Chart and Live are digests of the two sides.
	Chart string `json:"chart"`
	Live  string `json:"live"`
	// Stale names those that differed.
	Stale []string `json:"stale,omitempty"`
}

// ComparedCRDs returns what the last good revision has noted, or nil.
func (h *History) ComparedCRDs() *ComparedCRDs {
	if h.good == nil || h.good.Extension == nil {
		return nil
	}
	return h.good.Extension.CRDs
}
