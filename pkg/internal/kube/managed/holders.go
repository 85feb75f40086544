package managed

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Holder is a field manager that holds one place of an object, or something in it.
type Holder struct {
	metav1.ManagedFieldsEntry
	// Inherited is set if it holds the place as part of a value that the server does not split, such as a selector.
	Inherited bool
	place     Place
}

// Holders is all the holders of one place.
type Holders []Holder

// HoldersOf returns the holders of a whole live object, apart from those of its status.
func HoldersOf(live map[string]any) Holders {
	var holders Holders
	for _, entry := range Entries(live) {
		if entry.Subresource != "status" {
			holders = append(holders, Holder{ManagedFieldsEntry: entry, place: Place{Held: true, below: Fields(entry)}})
		}
	}
	return holders
}

// Field goes into a field of a mapping.
func (h Holders) Field(name string) Holders {
	return h.enter(func(p Place) Place { return p.Field(name) })
}

// Item goes into an item of a list.
func (h Holders) Item(item any) Holders {
	return h.enter(func(p Place) Place { return p.Item(item) })
}

// Split reports whether the server keeps track of the parts of the place.
func (h Holders) Split() bool {
	return slices.ContainsFunc(h, func(holder Holder) bool { return holder.place.below != nil })
}

func (h Holders) enter(step func(Place) Place) Holders {
	var inner Holders
	split := h.Split()
	for _, holder := range h {
		holder.Inherited = !split
		holder.place = step(holder.place)
		if holder.Inherited || holder.place.Held {
			inner = append(inner, holder)
		}
	}
	return inner
}
