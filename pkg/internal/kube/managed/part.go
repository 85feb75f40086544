package managed

import "sigs.k8s.io/structured-merge-diff/v6/fieldpath"

// Own returns the top of a live object, as held by the given manager.
func Own(live map[string]any, manager string) Place {
	set := fieldpath.NewSet()
	for _, entry := range Entries(live) {
		if entry.Manager == manager && entry.Subresource == "" {
			set = set.Union(Fields(entry))
		}
	}
	return Place{Held: !set.Empty(), below: set}
}

// Part returns what is held of the live value at this place, or nil. others is the same place as the other managers hold it.
func (p Place) Part(live any, others Place) any {
	if !p.Held {
		return nil
	}
	if p.below == nil {
		if others.below != nil {
			return nil // only the mapping or list itself is held, and what is in it belongs to others
		}
		return live
	}
	switch live := live.(type) {
	case map[string]any:
		fields := map[string]any{}
		for name, value := range live {
			if part := p.Field(name).Part(value, others.Field(name)); part != nil {
				fields[name] = part
			}
		}
		return fields
	case []any:
		items := []any{}
		for _, item := range live {
			if part := p.Item(item).Part(item, others.Item(item)); part != nil {
				items = append(items, part)
			}
		}
		return items
	}
	return live
}
