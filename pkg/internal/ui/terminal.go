package ui

import (
	"io"
	"os"

	"golang.org/x/term"
)

// Attended reports whether a person can read a question and answer it. Some CI systems give their jobs a terminal too.
func Attended(in io.Reader, out io.Writer) bool {
	isTerminal := func(stream any) bool {
		file, ok := stream.(*os.File)
		return ok && term.IsTerminal(int(file.Fd()))
	}
	return isTerminal(in) && isTerminal(out) && os.Getenv("CI") == ""
}
