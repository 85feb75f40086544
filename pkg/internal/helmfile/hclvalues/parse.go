package hclvalues

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/helmright/helmright/pkg/internal/helmfile/textfile"
)

// The limits on one file. HCL's parser calls itself for each level, and has none of its own.
const (
	maxFileSize = 1 << 20
	maxDepth    = 1000
)

type file struct {
	text   *textfile.Text
	locals map[string]*variable
}

var schema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: "values"}, {Type: "locals"}}}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// parse adds the file's definitions to values.
func parse(text *textfile.Text, values map[string]*variable, work *work) (*file, error) {
	// To HCL a lone carriage return ends no line, so a comment would swallow the rest of the file.
	withLineFeeds := *text
	withLineFeeds.Body = lineEnds.Replace(text.Body)
	text = &withLineFeeds
	f := &file{text: text}
	if err := f.checkLimits(); err != nil {
		return nil, err
	}
	parsed, problems := hclsyntax.ParseConfig([]byte(text.Body), text.Name, hcl.InitialPos)
	if problems.HasErrors() {
		return nil, f.syntaxError(problems)
	}
	if body, ok := parsed.Body.(*hclsyntax.Body); ok {
		work.watch(body)
	}
	content, problems := parsed.Body.Content(schema)
	if problems.HasErrors() {
		return nil, f.explain("everything goes in a `values` or `locals` block", problems, false)
	}
	for _, block := range content.Blocks {
		root := valuesRoot
		into := values
		if block.Type == "locals" {
			if f.locals != nil {
				return nil, f.errorAt(block.DefRange, "a file has at most one `locals` block; join the two")
			}
			f.locals = map[string]*variable{}
			root = localsRoot
			into = f.locals
		}
		attributes, problems := block.Body.JustAttributes()
		if problems.HasErrors() {
			return nil, f.explain("write each value as `name = value`", problems, false)
		}
		for name, attribute := range attributes {
			into[name] = cmp.Or(into[name], &variable{root: root, name: name})
			into[name].definitions = append(into[name].definitions, definition{attribute, f})
		}
	}
	return f, nil
}

func (f *file) checkLimits() error {
	if len(f.text.Body) > maxFileSize {
		return fmt.Errorf("%s is larger than the limit of 1 MiB for HCL; split it into smaller files", f.text.Name)
	}
	// The parser reports any syntax error.
	tokens, _ := hclsyntax.LexConfig([]byte(f.text.Body), f.text.Name, hcl.InitialPos)
	brackets, signs := 0, 0
	for _, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
			brackets++
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenTemplateSeqEnd:
			brackets = max(0, brackets-1)
			signs = 0
		case hclsyntax.TokenBang, hclsyntax.TokenMinus:
			signs++
		case hclsyntax.TokenIdent, hclsyntax.TokenNumberLit:
			signs = 0
		}
		if brackets+signs > maxDepth {
			return f.errorAt(token.Range, "%w", errTooDeep)
		}
	}
	return nil
}

func (f *file) errorAt(where hcl.Range, format string, args ...any) error {
	return f.text.Errorf(where.Start.Line, format, args...)
}

var spaceAfterHeredoc = regexp.MustCompile(`<<-?\w+[ \t]+\n`)

// syntaxError names a cause that cannot be seen in an editor.
func (f *file) syntaxError(problems hcl.Diagnostics) error {
	if spaceAfterHeredoc.MatchString(f.text.Body) {
		return f.explain("not valid HCL; remove the spaces after the word that opens a heredoc", problems, false)
	}
	return f.explain("not valid HCL", problems, false)
}

// explain words the first problem. Its detail may quote a value, so it is left out near a secret.
func (f *file) explain(what string, problems hcl.Diagnostics, usesSecret bool) error {
	first := problems[0]
	message := first.Summary
	if first.Detail != "" && !usesSecret && !f.text.Secret {
		message += ": " + strings.TrimSuffix(first.Detail, ".")
	}
	return f.errorAt(*cmp.Or(first.Subject, &hcl.Range{}), "%s: %s", what, message)
}
