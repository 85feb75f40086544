package drift

import "slices"

// purpose says which live values a walk copies into its result.
type purpose int

const (
	showDrift purpose = iota
	keepIgnored
)

// walker goes through the fields of a wanted object, together with those of the live one.
// Its methods return the resulting value, nil for none, and whether anything in it has drifted.
type walker struct {
	purpose purpose
	// untouched means that what the live spec lacks was never stored: the field is
	// not in the custom resource's schema, or this server does not have the feature.
	untouched bool
}

// place is where in an object a walk is.
type place struct {
	key, parentKey string
	// section is the top-level field that the place is in.
	section   string
	shape     shape
	ignored   []path
	unmanaged fields
}

func (p place) field(key string) place {
	child := place{
		key: key, parentKey: p.key, section: p.section,
		shape: p.shape.field(key), ignored: followKey(p.ignored, key), unmanaged: p.unmanaged[key],
	}
	if child.section == "" {
		child.section = key
	}
	return child
}

func (p place) item(index int, item any) place {
	p.shape = p.shape.element()
	p.ignored = followItem(p.ignored, index, item)
	return p
}

func (p place) isIgnored() bool {
	return slices.ContainsFunc(p.ignored, func(rest path) bool { return len(rest) == 0 })
}

func (w walker) value(at place, wanted, live any) (any, bool) {
	switch {
	case at.isIgnored() && w.purpose == keepIgnored:
		return live, false
	case at.isIgnored(), wanted == nil:
		return wanted, false
	case live == nil && (at.shape.unknown || w.untouched && at.section == "spec"):
		return wanted, false
	}
	switch wanted := wanted.(type) {
	case map[string]any:
		// An empty emptyDir is the only empty mapping with a meaning: it is the type of a volume.
		if entries, ok := live.(map[string]any); ok || live == nil && at.key != "emptyDir" {
			return w.mapping(at, wanted, entries)
		}
	case []any:
		if items, ok := live.([]any); ok || live == nil {
			return w.list(at, wanted, items)
		}
	default:
		if sameScalar(at, wanted, live) {
			return wanted, false
		}
	}
	return w.drifted(wanted, live), true
}

func (w walker) drifted(wanted, live any) any {
	if w.purpose == showDrift {
		return live
	}
	return wanted
}

func (w walker) mapping(at place, wanted, live map[string]any) (map[string]any, bool) {
	result := make(map[string]any, len(wanted))
	drifted := false
	for key, value := range wanted {
		if within, listed := at.unmanaged[key]; listed && within == nil {
			result[key] = value
			continue
		}
		got, differs := w.value(at.field(key), value, live[key])
		if got != nil || value == nil {
			result[key] = got
		}
		drifted = drifted || differs
	}
	return result, drifted
}
