// Package gotmpl renders Go templates with Sprig's functions and helmfile's.
// Those functions read files, secrets and the environment, and run programs.
package gotmpl

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/helmright/helmright/pkg/internal/helmfile/textfile"
	"github.com/helmright/helmright/pkg/internal/once"
)

// MaxDepth is how deep include, tpl and template may call each other.
const MaxDepth = 64

var errTooDeep = fmt.Errorf("templates call each other past the limit of %d levels; look for one that calls itself", MaxDepth)

// ErrMissingKey marks a template that asked a map for a key that it lacks.
var ErrMissingKey = errors.New("map has no entry for key")

// Secrets resolves ref+ references. Relative paths start at dir.
type Secrets interface {
	Fetch(ctx context.Context, ref, dir string) (string, error)
	Expand(ctx context.Context, values map[string]any, dir string) (map[string]any, error)
}

// Engine renders the templates of one run. It is safe for concurrent use.
type Engine struct {
	Secrets Secrets
	Files   *textfile.Reader
	// Mask is told of what a template makes of a secret. SecretSpans finds the secrets in a text; without it, none is followed.
	Mask        func(secret string)
	SecretSpans func(text string) [][2]int
	// Environ gives the variables that point a program at a context of the kubeconfig. It may be nil.
	Environ func(kubeContext string) ([]string, error)
	// SawVariable, if set, is told of each environment variable that a template reads.
	SawVariable func(name, value string)
	// DisabledBy, if set, names the environment variable that turns off the functions that run programs and read files.
	DisabledBy string
	// StubDisabled makes those functions return nothing instead of failing.
	StubDisabled bool

	texts     once.Map[[2]string, *parsed]
	passwords once.Map[passwordArguments, string]
}

// Data gives a template its dot.
type Data func(Use) any

// Use says what a template will do with its dot.
type Use int

const (
	// Read leaves the maps as they are, so they may be shared.
	Read Use = iota
	// Change may change the maps, so they must be copies.
	Change
)

// mutators are the functions that can change a map in place. What tpl calls is not known beforehand.
var mutators = []string{"set", "unset", "merge", "mergeOverwrite", "mustMerge", "mustMergeOverwrite", "setValueAtPath", "tpl"}

// Render renders text. Files, programs and _*.tpl helpers are looked for in dir.
func (e *Engine) Render(ctx context.Context, text *textfile.Text, dir string, data Data) (*textfile.Text, error) {
	if !strings.Contains(text.Body, "{{") {
		return text, nil
	}
	r := e.newRender(ctx, dir)
	r.sources[templateName(text)] = text
	out := &output{traced: true, line: 1}
	if err := r.execute(out, text, data); err != nil {
		return nil, r.locate(text, err)
	}
	origins := append(out.origins, int32(out.line))
	for i := range origins {
		origins[i] += int32(text.Offset)
	}
	return &textfile.Text{Name: text.Name, Body: out.text.String(), Origins: origins, Secret: text.Secret}, nil
}

// RenderField renders the value of one field. Its errors say what went wrong but not where.
func (e *Engine) RenderField(ctx context.Context, field, dir string, data Data) (string, error) {
	if !strings.Contains(field, "{{") {
		return field, nil
	}
	r := e.newRender(ctx, dir)
	out := &output{}
	err := r.execute(out, &textfile.Text{Name: "field", Body: field}, data)
	if err != nil {
		return "", r.locate(nil, err)
	}
	return out.text.String(), nil
}

// render is one call of Render, with the templates that it calls.
type render struct {
	engine  *Engine
	ctx     context.Context //nolint:containedctx // template functions cannot be handed one
	dir     string
	depth   int
	helpers []*parsed
	// mutates is set if a template of this render can change a map.
	mutates bool
	// written holds what toYaml made of each map, by the map's address.
	written map[any]string
	// sources holds the texts that an error may point into, by name.
	sources map[string]*textfile.Text
}

func (e *Engine) newRender(ctx context.Context, dir string) *render {
	return &render{engine: e, ctx: ctx, dir: dir, sources: map[string]*textfile.Text{}, written: map[any]string{}}
}

func (r *render) execute(out *output, text *textfile.Text, data Data) error {
	own, err := r.parse(text)
	if err != nil {
		return err
	}
	texts := []*parsed{own}
	if own.callsAny("include", enterFunc) {
		if err := r.loadHelpers(); err != nil {
			return err
		}
		texts = append(slices.Clone(r.helpers), own)
	}
	set := template.New(templateName(text)).Option("missingkey=error")
	use := Read
	for _, p := range texts {
		set.Funcs(r.functions(set, p.calls))
		if p.callsAny(mutators...) {
			use = Change
			r.mutates = true
		}
		for name, tree := range p.trees {
			if _, err := set.AddParseTree(name, tree); err != nil {
				return err
			}
		}
	}
	out.starts = own.lines
	return set.Execute(out, data(use))
}

// templateName spells out percent signs, since text/template puts a name into the format of its errors.
func templateName(text *textfile.Text) string { return strings.ReplaceAll(text.Name, "%", "(percent)") }

func (r *render) parse(text *textfile.Text) (*parsed, error) {
	return r.engine.texts.Do(r.ctx, [2]string{text.Name, text.Body}, func() (*parsed, error) {
		return parseText(templateName(text), text.Body)
	})
}

func (r *render) loadHelpers() error {
	if r.helpers != nil {
		return nil
	}
	names, err := fs.Glob(os.DirFS(r.dir), "_*.tpl")
	if err != nil {
		return err
	}
	r.helpers = []*parsed{}
	for _, name := range names {
		text, err := r.engine.Files.Read(filepath.Join(r.dir, name))
		if err != nil {
			return err
		}
		r.sources[templateName(text)] = text
		helper, err := r.parse(text)
		if err != nil {
			return err
		}
		r.helpers = append(r.helpers, helper)
	}
	return nil
}

func (r *render) enter() (string, error) {
	r.depth++
	if r.depth > MaxDepth {
		return "", errTooDeep
	}
	return "", context.Cause(r.ctx)
}

func (r *render) leave() string {
	r.depth--
	return ""
}

// nested runs a template from within another, and returns what it printed.
func (r *render) nested(run func(*output) error) (string, error) {
	defer r.leave()
	if _, err := r.enter(); err != nil {
		return "", err
	}
	out := &output{}
	err := run(out)
	return out.text.String(), err
}

// errorFrame is how text/template starts an error, once for each template that was running.
var errorFrame = regexp.MustCompile(`template: ([^\n]+?):(\d+)(?::\d+)?: (?:executing "[^\n]*?" at )?`)

// locate rewrites an error of text/template to point at the innermost line that is in a file.
func (r *render) locate(outer *textfile.Text, err error) error {
	if r.ctx.Err() != nil {
		return context.Cause(r.ctx)
	}
	message := err.Error()
	text := outer
	line := 0
	frames := errorFrame.FindAllStringSubmatchIndex(message, -1)
	for _, frame := range frames {
		if source, ok := r.sources[message[frame[2]:frame[3]]]; ok {
			text = source
			line, _ = strconv.Atoi(message[frame[4]:frame[5]])
		}
	}
	if len(frames) > 0 {
		message = message[frames[len(frames)-1][1]:]
	}
	var cause error = &rewordedError{message, err}
	switch before, after, missing := strings.Cut(message, ErrMissingKey.Error()); {
	case errors.Is(err, errTooDeep):
		cause = errTooDeep
	case errors.Is(err, textfile.ErrTooLarge):
		cause = err
	case missing:
		cause = fmt.Errorf("%s%w%s; set it, or give a default with `get \"KEY\" DEFAULT .Values`", before, ErrMissingKey, after)
	}
	if text == nil {
		return cause
	}
	return text.Errorf(line, "%w", cause)
}

// rewordedError has a message of its own, and keeps its cause for errors.Is.
type rewordedError struct {
	message string
	cause   error
}

func (e *rewordedError) Error() string { return e.message }

func (e *rewordedError) Unwrap() error { return e.cause }

// maxLines stops a runaway loop that prints only line ends, which would take seconds to reach the limit on size.
const maxLines = 4_000_000

// output collects what a template prints, and if traced, the line of the template that each printed line came from.
type output struct {
	text    strings.Builder
	starts  map[*byte]int
	traced  bool
	line    int
	lines   int
	origins []int32
}

func (o *output) Write(chunk []byte) (int, error) {
	if len(chunk) == 0 {
		return 0, nil
	}
	if o.text.Len()+len(chunk) > textfile.MaxSize {
		return 0, fmt.Errorf("the rendered text is %w", textfile.ErrTooLarge)
	}
	ends := bytes.Count(chunk, []byte("\n"))
	o.lines += ends
	if o.lines > maxLines {
		return 0, fmt.Errorf("the rendered text is longer than the limit of %d lines", maxLines)
	}
	start, literal := o.starts[&chunk[0]]
	for i := range ends {
		// A line that began earlier belongs where it began, even if trimming joined it to a later one.
		if literal && (i > 0 || o.atLineStart()) {
			o.line = start + i
		}
		if o.traced {
			o.origins = append(o.origins, int32(o.line))
		}
	}
	if literal && (o.atLineStart() || ends > 0) {
		o.line = start + ends
	}
	return o.text.Write(chunk)
}

func (o *output) atLineStart() bool {
	return o.text.Len() == 0 || strings.HasSuffix(o.text.String(), "\n")
}
