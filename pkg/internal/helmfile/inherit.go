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

// templateSet resolves `inherit` for the releases of one file, in their order.
//
// In helmfile, overriding an inherited switch or number also changes it in the template, for every
// later release. Existing files rely on that: without it, a release could be uninstalled. So it is kept, with a warning.
type templateSet struct {
	notes   *notes
	written map[string]release
	// current holds the templates as the releases so far have left them.
	current map[string]release
	changed bool
}

func newTemplateSet(notes *notes, written map[string]release) *templateSet {
	t := &templateSet{notes: notes, written: written, current: make(map[string]release, len(written))}
	for name, template := range written {
		t.current[name] = detached(template)
	}
	return t
}

// leakyKeys are those whose override reaches the template.
var leakyKeys = slices.DeleteFunc(slices.Clone(keyOrder(reflect.TypeFor[release]())), func(k key) bool {
	return k.field.Type.Kind() != reflect.Pointer || k.field.Tag.Get("leak") == "no"
})

// detached returns r with leaky keys that it shares with nothing.
func detached(r release) release {
	fields := reflect.ValueOf(&r).Elem()
	for _, k := range leakyKeys {
		if field := fields.FieldByIndex(k.index); !field.IsNil() {
			own := reflect.New(field.Type().Elem())
			own.Elem().Set(field.Elem())
			field.Set(own)
		}
	}
	return r
}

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

func (t *templateSet) resolve(r release) (release, error) {
	if len(r.Inherit) == 0 {
		return r, nil
	}
	changedBefore := t.changed
	o := overlay{notes: t.notes, appendLists: true, lower: "the inherited template", leaked: &t.changed}
	merged, err := (&lineage{overlay: o, templates: t.current}).resolve(r)
	if err != nil {
		return r, err
	}
	if changedBefore {
		meant, _ := (&lineage{overlay: overlay{notes: &notes{}}, templates: t.written}).resolve(r)
		t.warnOfLeaks(&merged, &meant)
	}
	return detached(merged), nil
}

func (t *templateSet) warnOfLeaks(merged, meant *release) {
	for _, k := range leakyKeys {
		got := reflect.ValueOf(merged).Elem().FieldByIndex(k.index)
		want := reflect.ValueOf(meant).Elem().FieldByIndex(k.index)
		if !got.IsNil() && !got.Elem().Equal(want.Elem()) {
			t.notes.warn("%s: this release gets `%s: %v`, not `%v` as its template says. "+
				"As in helmfile, an earlier release that overrides an inherited key "+
				"changes the template for those after it: move that release down, "+
				"or take the key out of the template.", merged.at, k.name, got.Elem(), want.Elem())
		}
	}
}

// lineage walks up the templates of one release.
type lineage struct {
	overlay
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
		mergeOver(l.overlay, &merged, &template)
	}
	r.Inherit = nil
	mergeOver(l.overlay, &merged, &r)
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
