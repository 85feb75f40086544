package spec

import "time"

// Suspension keeps runs from changing a release. Its JSON names are a stored format.
type Suspension struct {
	By     string    `json:"by"`
	Since  time.Time `json:"since"`
	Reason string    `json:"reason,omitempty"`
	// Until is zero for a suspension that only `resume` ends.
	Until time.Time `json:"until,omitzero"`
}

// Holds reports whether there is a suspension and it has not expired.
func (s *Suspension) Holds(now time.Time) bool {
	return s != nil && (s.Until.IsZero() || now.Before(s.Until))
}

func (s *Suspension) String() string {
	text := "suspended by " + s.By + " since " + s.Since.UTC().Format(time.RFC3339)
	if !s.Until.IsZero() {
		text += " until " + s.Until.UTC().Format(time.RFC3339)
	}
	if s.Reason != "" {
		text += ": " + s.Reason
	}
	return text
}
