package helmfile

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"strings"

	"github.com/helmright/helmright/pkg/internal/helmfile/gotmpl"
	"github.com/helmright/helmright/pkg/internal/helmfile/textfile"
	"github.com/helmright/helmright/pkg/internal/helmfile/values"
)

// evaluate renders and merges the parts of the file, each seeing the values of those before it.
func (f *file) evaluate(ctx context.Context) error {
	parts, err := f.readParts(ctx, f.place)
	if err != nil {
		return err
	}
	if len(parts) == 0 {
		f.notes.warn("%s is empty, so it is skipped.", f.name())
	}
	if f.scope, err = f.firstScope(f.inKnownCluster(ctx, &document{})); err != nil {
		return err
	}
	for _, part := range parts {
		f.scope = f.withGiven(f.scope)
		doc, err := f.evaluatePart(f.inKnownCluster(ctx, f.peekAtContext(ctx, part)), part, f.isTemplate(f.place), f.scope)
		if err != nil {
			return err
		}
		if f.scope, err = f.extend(f.inKnownCluster(ctx, &doc), f.scope, &doc); err != nil {
			return err
		}
		mergePart(&f.notes, &f.doc, &doc)
		if len(f.doc.Environments) > 0 && !f.takesPart() {
			break
		}
	}
	f.Skipped = !f.takesPart()
	if f.Skipped {
		f.notes.add(slog.LevelDebug, "Skipping %s, which does not define the environment %s.", f.name(), f.run.Environment)
		return nil
	}
	if len(parts) > 0 && f.given != nil {
		f.applyLateEnvironment(parts[len(parts)-1])
	}
	f.values = f.scope.merged()
	f.inheritFromParent()
	return nil
}

// applyLateEnvironment handles an environment that the last part declares. helmfile merges the given values over
// the environment's only at the start of a part. So in this case the environment's win, although its documentation says otherwise.
func (f *file) applyLateEnvironment(last *textfile.Text) {
	expected := f.withGiven(f.scope)
	switch {
	case isOldStyle(last):
		f.scope = expected
	case !reflect.DeepEqual(expected.values, f.scope.values):
		f.notes.refuse("%s: the environment's values would beat those given to this file, as it is declared in the last part; "+
			"put a `---` line after `bases` or `environments`", last.Position(1))
	}
}

// takesPart tells whether the file, as far as it was read, is meant for the run's environment.
func (f *file) takesPart() bool {
	if _, defined := f.doc.Environments[f.run.Environment]; defined || f.run.Environment == DefaultEnvironment {
		return true
	}
	handedValues := f.given != nil || f.scope.sets != nil || f.inheritsKey("environments")
	return len(f.doc.Environments) == 0 && handedValues
}

func (f *file) isTemplate(place location) bool { return place.isTemplate() || f.run.renderYAML }

func (f *file) readParts(ctx context.Context, place location) ([]*textfile.Text, error) {
	var text *textfile.Text
	var err error
	if place.path == standardInput {
		text, err = textfile.ReadStream("standard input", f.run.Stdin)
	} else {
		text, err = place.read(f.run.Files)
	}
	if err != nil {
		return nil, err
	}
	parts := splitParts(text)
	if err := checkOrder(parts); err != nil || f.isTemplate(place) {
		return parts, err
	}
	return parts, f.run.refuseUnrenderedActions(ctx, parts)
}

// evaluatePart returns a part merged over its bases.
func (f *file) evaluatePart(ctx context.Context, part *textfile.Text, isTemplate bool, before scope) (document, error) {
	seen := before
	if isTemplate {
		seen = f.lookAhead(ctx, part, before)
	}
	own, err := f.decodePart(ctx, part, isTemplate, seen)
	if own.isBuilt() {
		own.Bases, own.DefaultInherit = nil, nil
	}
	if err != nil || len(own.Bases) == 0 {
		return own, err
	}
	var merged document
	for _, name := range own.Bases {
		base, err := f.evaluateBase(ctx, name, before)
		if err != nil {
			return merged, err
		}
		mergeBase(&merged, &base)
	}
	mergeBase(&merged, &own)
	return merged, nil
}

// lookAhead lets the releases of an old-style part use the values of the environments in that same part.
func (f *file) lookAhead(ctx context.Context, part *textfile.Text, before scope) scope {
	if !strings.Contains(part.Body, "{{") || !isOldStyle(part) {
		return before
	}
	doc, err := f.evaluatePart(ctx, onlyKeys(part, "bases", "environments", "values"), true, before)
	ahead := before
	if err == nil {
		ahead, err = f.extend(f.inKnownCluster(ctx, &doc), before, &doc)
	}
	if err != nil {
		if strings.Contains(part.Body, "Values") {
			f.notes.refuse("%s: `environments` cannot be read ahead of the `releases` in the same part, so they would not see its values; "+
				"put a `---` line between the two", part.Position(1))
		}
		return before
	}
	return f.withGiven(ahead)
}

func (f *file) evaluateBase(ctx context.Context, name word, seen scope) (document, error) {
	var merged document
	places, err := f.search(ctx, name.text, missingFiles{})
	if err == nil && len(places) != 1 {
		err = fmt.Errorf("a base must be one file, but %d match; its path starts at %s", len(places), textfile.Display(f.dir))
	}
	if err != nil {
		return merged, fmt.Errorf("%s: base %s: %w", name.at, shownSource(name.text), err)
	}
	parts, err := f.readParts(ctx, places[0])
	if err != nil {
		return merged, err
	}
	for i, part := range parts {
		seen = f.withGiven(seen)
		doc, err := f.decodePart(ctx, part, f.isTemplate(places[0]), seen)
		if err == nil && len(doc.Bases) > 0 {
			err = fmt.Errorf("%s: a base cannot have bases (%s -> %s -> %s); list them all in the first of these",
				doc.Bases[0].at, f.name(), part.Name, shownSource(doc.Bases[0].text))
		}
		// The values of the last part are read by the part that names the base.
		if err == nil && i < len(parts)-1 {
			seen, err = f.extend(ctx, seen, &doc)
		}
		if err != nil {
			return merged, err
		}
		mergePart(&f.notes, &merged, &doc)
	}
	return merged, nil
}

// decodePart renders a part if it is a template, and joins the YAML documents in it.
func (f *file) decodePart(ctx context.Context, part *textfile.Text, isTemplate bool, seen scope) (document, error) {
	if !isTemplate {
		doc, err := f.decodeText(ctx, part, false)
		if err != nil && strings.Contains(part.Body, "{{") {
			err = withRenderAdvice(err, part.Name)
		}
		return doc, err
	}
	rendered, err := f.run.templates.Render(ctx, part, f.dir, f.stateData(seen))
	if err != nil {
		lines := keyLines(part)
		if errors.Is(err, gotmpl.ErrMissingKey) && lines["bases"]+lines["environments"]+lines["values"] > 0 {
			err = fmt.Errorf("%w\nA part sees only the values of earlier parts; put a `---` line between a value's source and its use", err)
		}
		return document{}, err
	}
	return f.decodeText(ctx, rendered, true)
}

func withRenderAdvice(err error, name string) error {
	return fmt.Errorf("%w\n%s has template actions, but only .gotmpl files are rendered; "+
		"if that is the cause, rename it to end in .gotmpl, or set HELMFILE_RENDER_YAML=true", err, name)
}

func (f *file) decodeText(ctx context.Context, text *textfile.Text, isTemplate bool) (document, error) {
	var merged document
	nodes, err := f.run.parse(ctx, text)
	if err != nil {
		return merged, err
	}
	for _, node := range nodes {
		doc, err := decodeDocument(node, isTemplate, &f.notes)
		if err != nil {
			return merged, err
		}
		mergeOver(overlay{appendLists: true}, &merged, &doc)
	}
	return merged, nil
}

// textKey tells texts apart by their content, so that a file that a hook has rewritten is parsed again.
type textKey struct {
	name, body string
	offset     int
}

func keyOf(text *textfile.Text) textKey { return textKey{text.Name, text.Body, text.Offset} }

func (r *run) parse(ctx context.Context, text *textfile.Text) ([]values.Node, error) {
	if text.Origins != nil {
		return values.Parse(text)
	}
	return r.parsed.Do(ctx, keyOf(text), func() ([]values.Node, error) { return values.Parse(text) })
}
