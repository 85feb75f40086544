package report

import (
	"encoding/json"
	"slices"
	"strings"
)

// Effects is the set of consequences that a change has. In JSON it is a list of names, the worst first.
// It is a bit set so that a Change can be compared with ==.
type Effects uint

// The effects, the worst first.
const (
	// DestroysData deletes a protected object, or a PersistentVolumeClaim with it.
	DestroysData Effects = 1 << iota
	// Foreign is an object that belongs to someone else, so apply would fail.
	Foreign
	// Immutable cannot be made in place, so apply would fail.
	Immutable
	// Replaces deletes the object and makes it again.
	Replaces
	// Adopts takes over an object that exists outside the run.
	Adopts
	// Moves passes the object between places of this run.
	Moves
	// Restarts changes a pod template, so its pods are replaced.
	Restarts
	// LabelsOnly changes only the object's own labels.
	LabelsOnly
)

var effectNames = []string{"destroys-data", "foreign", "immutable", "replaces", "adopts", "moves", "restarts", "labels-only"}

// Has reports whether any of the given effects is in the set.
func (e Effects) Has(effects Effects) bool { return e&effects != 0 }

// Worst returns the set's worst effect alone.
func (e Effects) Worst() Effects { return e & -e }

// Names lists the effects, the worst first.
func (e Effects) Names() []string {
	names := []string{}
	for i, name := range effectNames {
		if e.Has(1 << i) {
			names = append(names, name)
		}
	}
	return names
}

func (e Effects) String() string { return strings.Join(e.Names(), ", ") }

// MarshalJSON writes the list of names.
func (e Effects) MarshalJSON() ([]byte, error) { return json.Marshal(e.Names()) }

// UnmarshalJSON passes over names that a later version has added.
func (e *Effects) UnmarshalJSON(data []byte) error {
	var names []string
	if err := json.Unmarshal(data, &names); err != nil {
		return err
	}
	*e = 0
	for i, name := range effectNames {
		if slices.Contains(names, name) {
			*e |= 1 << i
		}
	}
	return nil
}
