package inspect

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/mattn/go-runewidth"
	"go.yaml.in/yaml/v3"

	"github.com/helmright/helmright/pkg/internal/helmfile/values"
	"github.com/helmright/helmright/pkg/internal/redact"
	"github.com/helmright/helmright/pkg/internal/source/download"
)

// forScripts masks only what comes from a secret source, since scripts read the other values from the output.
func (in *Inspector) forScripts() *Inspector {
	narrowed := *in
	narrowed.Masker = in.Masker.OfSources()
	return &narrowed
}

// masked encodes a value with each secret in it masked. Masking the printed text instead could break its syntax.
func (in *Inspector) masked(value any, placeholder string) (*yaml.Node, error) {
	var mask func(*yaml.Node)
	mask = func(node *yaml.Node) {
		if text := in.Masker.Mask(node.Value); text != node.Value {
			node.SetString(strings.ReplaceAll(text, redact.Placeholder, placeholder))
			in.Log.Warn("Secret values are masked in this output. --show-secrets prints them.")
		}
		for _, child := range node.Content {
			mask(child)
		}
	}
	root := &yaml.Node{}
	err := root.Encode(value)
	mask(root)
	return root, err
}

func (in *Inspector) maskedYAML(value any) (string, error) {
	node, err := in.masked(value, redact.Placeholder)
	if err != nil {
		return "", err
	}
	return values.Marshal(node)
}

// showSource prepares a chart's name, a URL or a piece of one for printing.
func (in *Inspector) showSource(source string) string {
	if in.Masker.Revealed() {
		return source
	}
	return in.Masker.MaskName(download.Redact(source))
}

// printable keeps a user's text from acting on the terminal, or from breaking a line or a column.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

// paddedColumns lays out a table as helmfile does, so that `cut -f` finds an empty cell between others.
func paddedColumns(rows [][]string, separator string) string {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i := range row {
			row[i] = printable(row[i])
			widths[i] = max(widths[i], runewidth.StringWidth(row[i]))
		}
	}
	var text strings.Builder
	for _, row := range rows {
		for i, cell := range row {
			row[i] = runewidth.FillRight(cell, widths[i])
		}
		text.WriteString(strings.TrimRight(strings.Join(row, separator), " \t") + "\n")
	}
	return text.String()
}

func writeOutputFile(path string, content []byte, mode os.FileMode) error {
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, content, mode))
}

// writePrivateFile is for content with a secret. It closes an existing file to others before it writes.
func writePrivateFile(path string, content []byte) error {
	if !isDevice(path) {
		if err := os.Chmod(path, 0o600); err != nil && !errors.Is(err, os.ErrNotExist) {
			return fmt.Errorf("the file would hold a secret, and cannot be closed to others: %w", err)
		}
	}
	return writeOutputFile(path, content, 0o600)
}
