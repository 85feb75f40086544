package helmfile

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// maxInherited stops templates that each inherit the last one twice, and so double the work.
const maxInherited = 1000

// withDefaultInherit puts the file's default templates before the release's own.
func withDefaultInherit(r release, defaults []string) release {
	var first []inheritance
	for _, name := range defaults {
		name = strings.TrimSpace(name)
		named := func(other inheritance) bool { return other.Template == name }
		if name != "" && !slices.ContainsFunc(r.Inherit, named) && !slices.ContainsFunc(first, named) {
			first = append(first, inheritance{placed: r.placed, Template: name})
		}
	}
	r.Inherit = append(first, r.Inherit...)
	return r
}

// lineage walks up the templates of one release.
type lineage struct {
	templates map[string]release
	// active holds the templates that are being resolved, outermost first.
	active []string
	visits int
}

// resolve lays r over the templates that it inherits, in their order.
func (l *lineage) resolve(r release) (release, error) {
	if len(r.Inherit) == 0 {
		return r, nil
	}
	var merged release
	for _, from := range r.Inherit {
		template, err := l.template(from)
		if err != nil {
			return r, err
		}
		fields := reflect.ValueOf(&template).Elem()
		for _, name := range from.Except {
			if k, ok := keysOf(fields.Type())[name]; ok {
				fields.FieldByIndex(k.index).SetZero()
			}
		}
		mergeOver(overlay{appendLists: true}, &merged, &template)
	}
	r.Inherit = nil
	mergeOver(overlay{appendLists: true}, &merged, &r)
	return merged, nil
}

func (l *lineage) template(from inheritance) (release, error) {
	name := from.Template
	template, ok := l.templates[name]
	l.visits++
	start := slices.Index(l.active, name)
	switch {
	case !ok:
		return template, fmt.Errorf("%s: there is no template %q to inherit; %s",
			from.at, name, didYouMean(name, slices.Sorted(maps.Keys(l.templates))))
	case start >= 0:
		return template, fmt.Errorf("%s: templates inherit in a cycle: %s -> %s; remove one of these",
			from.at, strings.Join(l.active[start:], " -> "), name)
	case len(l.active) >= maxIncludeDepth:
		return template, fmt.Errorf("%s: templates inherit past the limit of %d levels", from.at, maxIncludeDepth)
	case l.visits > maxInherited:
		return template, fmt.Errorf("%s: one release inherits more than the limit of %d templates, counting repeats; inherit each once",
			from.at, maxInherited)
	}
	l.active = append(l.active, name)
	defer func() { l.active = l.active[:len(l.active)-1] }()
	return l.resolve(template)
}
