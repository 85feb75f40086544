package diff

import (
	"cmp"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"golang.org/x/sync/errgroup"

	"github.com/helmright/helmright/pkg/internal/kube/manifest"
	"github.com/helmright/helmright/pkg/internal/redact"
	"github.com/helmright/helmright/pkg/report"
)

// Format is one of helm-diff's output formats.
type Format string

// The formats.
const (
	Lines    Format = "diff"
	Simple   Format = "simple"
	JSON     Format = "json"
	Template Format = "template"
	Dyff     Format = "dyff"
)

// Formats lists the names of all formats.
func Formats() []string {
	return []string{string(Lines), string(Simple), string(JSON), string(Template), string(Dyff)}
}

// Options says how changes are printed. None of them has a say in what counts as a change.
type Options struct {
	// Format is Lines if empty.
	Format Format
	// Context is the number of unchanged lines around a change; negative means all.
	Context int
	// SuppressKinds are the kinds whose objects are named, and their content left out.
	SuppressKinds   []string
	StripTrailingCR bool
	// TemplateFile is the Go template of the Template format. Without one, that format is JSON.
	TemplateFile string
}

// Printer turns changes into text. It is safe for concurrent use.
type Printer struct {
	options  Options
	masker   *redact.Masker
	template *template.Template
}

// NewPrinter checks the options, and returns a Printer that hides the data of Secrets and what masker knows.
func NewPrinter(masker *redact.Masker, options Options) (*Printer, error) {
	options.Format = cmp.Or(options.Format, Lines)
	if !slices.Contains(Formats(), string(options.Format)) {
		return nil, fmt.Errorf("%q is not a diff format; use one of %s", options.Format, strings.Join(Formats(), ", "))
	}
	p := &Printer{options: options, masker: masker}
	var err error
	if options.Format == Template && options.TemplateFile != "" {
		p.template, err = loadTemplate(options.TemplateFile)
	}
	return p, err
}

// For returns a Printer for the changes of one release.
func (p *Printer) For(release string) *Printer {
	own := *p
	own.masker = p.masker.For(release)
	return &own
}

// Text returns the masked changes without colour, or "" if there are none.
// Lines that match one of the regular expressions in suppressLines are left out.
func (p *Printer) Text(changes []Change, suppressLines []string) (string, error) {
	var suppress []*regexp.Regexp
	for _, pattern := range suppressLines {
		compiled, err := regexp.Compile(pattern)
		if err != nil {
			return "", fmt.Errorf("the pattern %q for lines to suppress is not a regular expression: %w", pattern, err)
		}
		suppress = append(suppress, compiled)
	}
	if len(changes) == 0 {
		return "", nil
	}
	entries := make([]entry, len(changes))
	errs := make([]error, len(changes))
	var comparing errgroup.Group
	comparing.SetLimit(runtime.GOMAXPROCS(0))
	for i, change := range changes {
		comparing.Go(func() error {
			entries[i], errs[i] = p.entry(change, suppress)
			return nil
		})
	}
	_ = comparing.Wait() // none returns an error
	if at := slices.IndexFunc(errs, func(err error) bool { return err != nil }); at >= 0 {
		return "", fmt.Errorf("comparing %s: %w", changes[at].object().Key(), errs[at])
	}
	switch p.options.Format {
	case Simple:
		return simpleText(entries), nil
	case JSON, Template:
		return p.listText(entries)
	default:
		return p.contentText(entries), nil
	}
}

// entry is a change as it may be shown.
type entry struct {
	summary
	// before and after are the masked objects, and lines is their diff less what is suppressed.
	before, after []string
	lines         []line
	// filtered is set if a changed line was suppressed.
	filtered bool
	// note is the change's masked detail, on one line.
	note string
}

// summary names a change. Users' templates refer to its fields.
type summary struct {
	API       string `json:"api"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Change    string `json:"change"`
}

// The values of summary.Change.
const (
	added      = "ADD"
	modified   = "MODIFY"
	removed    = "REMOVE"
	suppressed = "MODIFY_SUPPRESSED"
)

var changeNames = map[report.ChangeType]string{report.Add: added, report.Modify: modified, report.Remove: removed}

func (s summary) String() string {
	return escaped(fmt.Sprintf("%s, %s, %s (%s)", s.Namespace, s.Name, s.Kind, s.API))
}

// escaped keeps a name from forging lines of the diff.
func escaped(text string) string {
	quoted := strconv.QuoteToGraphic(text)
	return quoted[1 : len(quoted)-1]
}

func (p *Printer) entry(change Change, suppress []*regexp.Regexp) (entry, error) {
	object := change.object()
	e := entry{summary: summary{
		API: cmp.Or(object.Key().Group, object.APIVersion), Kind: object.Kind, Namespace: object.Namespace,
		Name: p.masker.MaskName(object.Name), Change: changeNames[change.Change.Change],
	}}
	e.note = strings.Join(strings.Fields(p.masker.Mask(change.Detail)), " ")
	if p.suppresses(e.Kind) {
		return e, nil
	}
	before, after := p.masker.MaskPair(bodyOf(change.Before), bodyOf(change.After))
	e.before, e.after = p.document(before, object.Source), p.document(after, object.Source)
	lines, err := diffLines(e.before, e.after)
	e.lines = slices.DeleteFunc(lines, func(l line) bool {
		matches := slices.ContainsFunc(suppress, func(pattern *regexp.Regexp) bool { return pattern.MatchString(l.Payload) })
		e.filtered = e.filtered || matches && isChanged(l)
		return matches
	})
	// An object that only moves, or is only adopted, has no changed line to suppress.
	if e.Change == modified && (e.filtered || !change.Effects.Has(report.Moves|report.Adopts)) && !slices.ContainsFunc(e.lines, isChanged) {
		e.Change = suppressed
	}
	return e, err
}

func (p *Printer) suppresses(kind string) bool {
	return slices.ContainsFunc(p.options.SuppressKinds, func(other string) bool { return strings.EqualFold(kind, other) })
}

func bodyOf(object *manifest.Object) map[string]any {
	if object == nil {
		return nil
	}
	return object.Body
}

func (p *Printer) document(body map[string]any, source string) []string {
	lines := yamlLines(body, p.options.StripTrailingCR)
	if len(lines) == 0 || source == "" {
		return lines
	}
	return slices.Insert(lines, 0, "# Source: "+escaped(source))
}
