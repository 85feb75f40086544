package ui

import (
	"io"
	"os"
	"runtime"
	"strings"

	"golang.org/x/term"
)

// Screen describes where a stream leads. The zero value is a file or a CI log.
type Screen struct {
	// Size gives the columns and rows of a terminal that can redraw lines, and is nil for anything else.
	Size  func() (width, height int)
	Color bool
}

// DetectScreen finds out whether w is a terminal, and turns colour on if so.
func DetectScreen(w io.Writer) Screen {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) || !understandsEscapes() {
		return Screen{}
	}
	return Screen{Color: true, Size: func() (int, int) {
		width, height, err := term.GetSize(int(file.Fd()))
		if err != nil || width <= 0 || height <= 0 {
			return 80, 24
		}
		return width, height
	}}
}

func understandsEscapes() bool {
	if runtime.GOOS == "windows" && os.Getenv("WT_SESSION") == "" && os.Getenv("TERM") == "" {
		return false
	}
	return os.Getenv("TERM") != "dumb"
}

// width is 0 where lines may have any length.
func (s Screen) width() int {
	if s.Size == nil {
		return 0
	}
	width, _ := s.Size()
	return width
}

// wrap breaks a line to fit a terminal.
func (s Screen) wrap(line string) string {
	if s.width() == 0 {
		return line
	}
	return strings.Join(Wrap(line, s.width()), "\n")
}

// style is the parameter of an ANSI colour sequence.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

var labelStyles = map[string]style{errorLabel: red, warningLabel: yellow, debugLabel: faint}

func (s Screen) paint(with style, text string) string {
	if !s.Color || with == plain || text == "" {
		return text
	}
	return "\x1b[" + string(with) + "m" + text + "\x1b[0m"
}

func diffStyle(line string) style {
	switch {
	case strings.HasPrefix(line, "+"):
		return green
	case strings.HasPrefix(line, "-"):
		return red
	case line == "...":
		return faint
	case !strings.HasPrefix(line, " ") && strings.Contains(line, ", "):
		return yellow
	}
	return plain
}
