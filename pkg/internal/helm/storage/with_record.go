package storage

// With returns a copy of the history whose SinceLastGood also has record, such as the target of a rollback.
func (h *History) With(record *Record) *History {
	wider := *h
	wider.sinceGood = append([]*Record{record}, h.sinceGood...)
	return &wider
}
