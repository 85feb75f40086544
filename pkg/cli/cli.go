// Package cli runs helmright's command line from a Go program.
package cli

import (
	"context"
	"io"

	"github.com/helmright/helmright/pkg/internal/command"
)

// Streams are the standard streams of a run.
type Streams struct {
	In  io.Reader
	Out io.Writer
	Err io.Writer
}

// Run carries out a command line, given without the program's name, and returns its exit code.
// Cancelling ctx stops the run as a signal does: nothing is left pending, and the report is printed.
// Run leaves the loggers of the process alone, so what Helm and client-go log goes there, unmasked.
func Run(ctx context.Context, args []string, streams Streams) int {
	return command.Run(ctx, args, command.Streams(streams), backends())
}

// RunWithLog is Run for a program that gives the standard logger over to one run. Helm writes warnings there
// which may quote values. setOutput, such as log.SetOutput, is called with a writer that masks them and prints
// them to streams.Err. That writer expects lines without a prefix, as after log.SetFlags(0).
func RunWithLog(ctx context.Context, args []string, streams Streams, setOutput func(io.Writer)) int {
	provided := backends()
	provided.RedirectLog = setOutput
	return command.Run(ctx, args, command.Streams(streams), provided)
}
