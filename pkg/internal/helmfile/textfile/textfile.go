// Package textfile reads the text that users write, and remembers where each
// line came from, so that an error can point at it even after templating.
// It reads files and streams, and writes none.
package textfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/helmright/helmright/pkg/internal/spec"
)

// MaxSize is the limit on one file, and on what one template prints.
const MaxSize = 16 << 20

// ErrTooLarge means that something is past MaxSize.
var ErrTooLarge = errors.New("larger than the limit of 16 MiB")

// Text is a file, a part of one, or what a template made of either.
type Text struct {
	// Name is the file's name in messages.
	Name string
	Body string
	// Offset is the number of lines in the file before Body.
	Offset int
	// Origins is set for rendered text. It holds, for each line, the line of the file that printed it.
	Origins []int32
	// Secret keeps the text out of messages.
	Secret bool
}

// ReadStream reads a stream, without its byte order mark and with plain line feeds.
func ReadStream(name string, stream io.Reader) (*Text, error) {
	content, err := readBounded(name, stream)
	if err != nil {
		return nil, err
	}
	return decode(name, content)
}

func readBounded(name string, stream io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(stream, MaxSize+1))
	if len(content) > MaxSize {
		return nil, fmt.Errorf("%s is %w; split it into smaller files", Display(name), ErrTooLarge)
	}
	return content, err
}

func decode(name string, content []byte) (*Text, error) {
	content, _, err := transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return &Text{Name: name, Body: strings.ReplaceAll(string(content), "\r\n", "\n")}, nil
}

// Display shortens a path under the working directory.
func Display(path string) string {
	dir, err := os.Getwd()
	if err != nil {
		return path
	}
	return strings.TrimPrefix(path, dir+string(filepath.Separator))
}

// Position says where in the file a line of Body was written. Lines count from 1.
func (t *Text) Position(line int) spec.Position {
	switch {
	case line < 1:
		return spec.Position{File: t.Name}
	case len(t.Origins) > 0:
		return spec.Position{File: t.Name, Line: int(t.Origins[min(line, len(t.Origins))-1])}
	}
	return spec.Position{File: t.Name, Line: t.Offset + line}
}

// Errorf makes an error that names a line of Body and shows it.
func (t *Text) Errorf(line int, format string, args ...any) error {
	return fmt.Errorf("%s: %w%s", t.Position(line), fmt.Errorf(format, args...), t.quote(line))
}

// credential matches a line that sets something named like a secret. The run's masker cannot
// know of one that was written in the file or came from an environment variable.
var credential = regexp.MustCompile(`(?i)((?:pass(?:word|wd|phrase)?|secret|token|key|credentials?)["']?[:=]\s*)[^\s{].*`)

const maxQuoted = 200

func (t *Text) quote(number int) string {
	if t.Secret {
		return ""
	}
	remaining := number
	for line := range strings.Lines(t.Body) {
		remaining--
		if remaining != 0 {
			continue
		}
		line = credential.ReplaceAllString(strings.TrimSpace(line), "${1}***")
		// Cutting a long line could leave half of a secret, which the masker would miss.
		if line == "" || len(line) > maxQuoted {
			return ""
		}
		if t.Origins != nil {
			return fmt.Sprintf("\n    line %d of the rendered output: %s", number, line)
		}
		return "\n    " + line
	}
	return ""
}
