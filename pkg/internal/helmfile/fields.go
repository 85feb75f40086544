package helmfile

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/helmright/helmright/pkg/internal/helmfile/textfile"
	"github.com/helmright/helmright/pkg/internal/helmfile/values"
)

// maxRounds bounds how often a release's fields are rendered, since one may print a template that uses another.
const maxRounds = 6

// field is a string of a release that is rendered in every kind of file.
type field struct {
	name string
	text string
	// store puts the final text back into the release.
	store func(string) error
	// live marks a field that templates can see, so that it is stored after every round.
	live bool
}

type fieldList []field

func (l *fieldList) add(name, text string, live bool, store func(string) error) {
	if strings.Contains(text, "{{") {
		*l = append(*l, field{name: name, text: text, store: store, live: live})
	}
}

func (l *fieldList) addString(name string, target *string) {
	l.add(name, *target, true, func(text string) error {
		*target = text
		return nil
	})
}

func (l *fieldList) addTrimmed(name string, target *string) {
	*target = strings.TrimSpace(*target)
	l.add(name, *target, true, func(text string) error {
		*target = strings.TrimSpace(text)
		return nil
	})
}

// renderFields renders the fields of r until they settle, and then folds the *Template keys into their namesakes.
func (f *file) renderFields(ctx context.Context, r *release) error {
	fields, err := templatedFields(r)
	if err != nil {
		return err
	}
	for round, changed := 0, len(fields) > 0; changed; round++ {
		if round > maxRounds {
			return fmt.Errorf("its fields still change after %d rounds of rendering; look for one that refers to itself", maxRounds)
		}
		if changed, err = f.renderRound(ctx, r, fields); err != nil {
			return err
		}
	}
	for _, field := range fields {
		if err := field.store(field.text); err != nil {
			return fmt.Errorf("%s: %w", field.name, err)
		}
	}
	return foldTemplateKeys(r)
}

func (f *file) renderRound(ctx context.Context, r *release, fields []field) (changed bool, err error) {
	snapshot := *r
	snapshot.Labels = maps.Clone(r.Labels)
	data := f.releaseData(&snapshot)
	for i := range fields {
		field := &fields[i]
		text, err := f.run.templates.RenderField(ctx, field.text, f.dir, data)
		if err == nil && field.live {
			err = field.store(text)
		}
		if err != nil {
			return false, fmt.Errorf("%s: %w", field.name, err)
		}
		changed = changed || text != field.text
		field.text = text
	}
	return changed, nil
}

// templatedFields finds the fields that hold a template action. It gives r lists of its own, to be changed in place.
func templatedFields(r *release) (fieldList, error) {
	var fields fieldList
	fields.addTrimmed("name", &r.Name)
	fields.addTrimmed("namespace", &r.Namespace)
	fields.addTrimmed("chart", &r.Chart)
	fields.addTrimmed("version", &r.Version)
	r.PostRendererArgs = slices.Clone(r.PostRendererArgs)
	for i := range r.PostRendererArgs {
		fields.addString("postRendererArgs", &r.PostRendererArgs[i])
	}
	for _, key := range templateKeys(r) {
		if *key.text != nil {
			*key.text = new(**key.text)
			fields.addString(key.name, *key.text)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.Labels)) {
		fields.add("labels."+name, r.Labels[name], true, func(text string) error {
			r.Labels[name] = text
			return nil
		})
	}
	r.Needs = slices.Clone(r.Needs)
	r.SetTemplate = slices.Clone(r.SetTemplate)
	for i := range r.Needs {
		fields.addString("needs", &r.Needs[i].text)
	}
	for i := range r.SetTemplate {
		fields.addSetItem(&r.SetTemplate[i])
	}
	fields.addPaths("values", &r.Values)
	fields.addPaths("secrets", &r.Secrets)
	fields.addPaths("valuesTemplate", &r.ValuesTemplate)
	for i := range r.ValuesTemplate {
		if err := fields.addInline(&r.ValuesTemplate[i]); err != nil {
			return nil, err
		}
	}
	return fields, nil
}

func (l *fieldList) addSetItem(item *setItem) {
	item.templated = true
	item.Values = slices.Clone(item.Values)
	for _, target := range []*string{&item.Name, &item.Value, &item.File} {
		l.addString("setTemplate", target)
	}
	for i := range item.Values {
		l.addString("setTemplate", &item.Values[i])
	}
}

func (l *fieldList) addPaths(name string, entries *[]entry) {
	*entries = slices.Clone(*entries)
	for i := range *entries {
		l.addString(name, &(*entries)[i].path)
	}
}

// addInline renders a map as YAML text, which is what existing files rely on for their quoting.
func (l *fieldList) addInline(item *entry) error {
	if item.inline == nil {
		return nil
	}
	written, err := values.Marshal(item.inline)
	l.add("valuesTemplate", written, false, func(text string) error {
		documents, err := values.Parse(&textfile.Text{Name: item.at.File, Body: text, Origins: []int32{int32(item.at.Line)}})
		if err != nil || len(documents) == 0 {
			item.inline = map[string]any{}
			return err
		}
		item.node = documents[0]
		item.inline, err = item.node.Table(values.RefuseDuplicates)
		return err
	})
	return err
}

// templateKey is a key whose rendered text stands for another key.
type templateKey struct {
	name  string
	text  **string
	store func(bool)
}

func templateKeys(r *release) []templateKey {
	return []templateKey{
		{"installedTemplate", &r.InstalledTemplate, func(on bool) { r.Installed = &on }},
		{"waitTemplate", &r.WaitTemplate, func(on bool) { r.Wait = &on }},
		{"verifyTemplate", &r.VerifyTemplate, func(on bool) { r.Verify = &on }},
		{"conditionTemplate", &r.ConditionTemplate, func(on bool) { r.Condition = strconv.FormatBool(on) }},
	}
}

func foldTemplateKeys(r *release) error {
	var errs []error
	for _, key := range templateKeys(r) {
		if *key.text == nil {
			continue
		}
		var on bool
		if text := **key.text; yaml.Unmarshal([]byte(text), &on) != nil {
			errs = append(errs, fmt.Errorf("%s must give true or false, but it gives %q", key.name, text))
		}
		key.store(on)
		*key.text = nil
	}
	r.Values = slices.Concat(r.ValuesTemplate, r.Values)
	r.ValuesTemplate = nil
	r.Set = slices.Concat(r.SetTemplate, r.Set)
	r.SetTemplate = nil
	return errors.Join(errs...)
}
