package storage

// With returns the history as if one more revision mattered, such as the one that a rollback returns to.
func (h *History) With(record *Record) *History {
	wider := *h
	wider.sinceGood = append([]*Record{record}, h.sinceGood...)
	return &wider
}
