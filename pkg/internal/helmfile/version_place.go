package helmfile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/helmright/helmright/pkg/internal/helmfile/values"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// Literal is a piece of text as it stands in a file on disk.
type Literal struct {
	// Path is absolute, with links resolved.
	Path string
	// Offset counts bytes.
	Offset int
	Text   string
}

// VersionPosition returns where a release's version is written, which may be in a template
// that it inherits or at an anchor. For a release without a version, it is the release's own position.
func (r *Result) VersionPosition(release *spec.Release) spec.Position {
	node := r.declared[release].written.versionNode
	if node.YAML == nil {
		return release.Source
	}
	return node.Text.Position(node.YAML.Line)
}

// VersionLiteral finds the bytes that spell a release's version, which may be those of a state value.
// An error says why there are none to edit.
func (r *Result) VersionLiteral(release *spec.Release) (Literal, error) {
	at := r.VersionPosition(release)
	from, err := r.StateValueAt(release, at)
	switch {
	case err != nil:
		return Literal{}, err
	case from != nil:
		return literalAt(from.node, from.Source, release.Chart.Version)
	}
	return literalAt(r.declared[release].written.versionNode, at, release.Chart.Version)
}

func literalAt(node values.Node, at spec.Position, version string) (Literal, error) {
	path, err := filepath.Abs(at.File)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if info, statErr := os.Stat(path); node.YAML == nil || err != nil || statErr != nil || !info.Mode().IsRegular() {
		return Literal{}, errors.New("its version is not written in a local file")
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return Literal{}, err
	}
	start, source := lineOf(string(content), at.Line)
	_, rendered := lineOf(node.Text.Body, node.YAML.Line)
	if offset, ok := findVersion(source, rendered, node.YAML.Column, version); ok {
		return Literal{Path: path, Offset: start + offset, Text: version}, nil
	}
	if actions := templateAction.FindAllString(source, -1); len(actions) > 0 {
		return Literal{}, fmt.Errorf("a template computes its version, from %s", strings.Join(actions, " and "))
	}
	return Literal{}, errors.New("its version is not written there as plain UTF-8 text on one line")
}

// lineOf returns a line, counted from 1, without a byte order mark or line end, and the offset at which it starts.
func lineOf(text string, number int) (offset int, line string) {
	body := strings.TrimPrefix(text, "\uFEFF")
	offset = len(text) - len(body)
	for line := range strings.Lines(body) {
		number--
		if number == 0 {
			return offset, strings.TrimRight(line, "\r\n")
		}
		offset += len(line)
	}
	return offset, ""
}

var templateAction = regexp.MustCompile(`\{\{.*?(\}\}|$)`)

// scalarStart matches what YAML allows before the text of a scalar: an anchor, a tag and a quote.
const scalarStart = `(?:[&!]\S*\s+)*["']?`

// findVersion returns the offset in a file's line of the version that the line, once rendered, has at a column.
func findVersion(source, rendered string, column int, version string) (offset int, ok bool) {
	runes := []rune(rendered)
	before := string(runes[:min(max(column-1, 0), len(runes))])
	scalar := regexp.MustCompile(`^` + scalarStart + regexp.QuoteMeta(version)).FindString(rendered[len(before):])
	if scalar == "" {
		return 0, false
	}
	if rest, same := strings.CutPrefix(source, before+scalar); same {
		return len(before+scalar) - len(version), !strings.HasPrefix(rest, "{{")
	}
	// An action earlier on the line has moved the columns, so go by the key, if that leaves no doubt.
	pair := regexp.MustCompile(`\bversion["']?\s*:\s*` + scalarStart + `(` + regexp.QuoteMeta(version) + `)["']?\s*(?:$|[,}#])`)
	plain := templateAction.ReplaceAllStringFunc(source, func(action string) string { return strings.Repeat("\x00", len(action)) })
	found := pair.FindAllStringSubmatchIndex(plain, 2)
	if len(found) != 1 || len(pair.FindAllStringIndex(rendered, 2)) != 1 {
		return 0, false
	}
	return found[0][2], true
}
