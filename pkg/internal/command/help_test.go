package command

import (
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestHelpFitsANarrowTerminalAndListsEveryCommand(t *testing.T) {
	root := rootCommand(newSession(Streams{}, Backends{}))
	overview := helpText(root, 80, true)
	for _, cmd := range root.Commands() {
		if !strings.Contains(overview, "\n  "+cmd.Name()+" ") {
			t.Errorf("the overview lacks %s", cmd.Name())
		}
		// Examples are commands to copy, and so are never wrapped.
		for line := range strings.Lines(overview + strings.Replace(helpText(cmd, 80, false)+helpText(cmd, 80, true), cmd.Example, "", 2)) {
			if len(line) > 81 {
				t.Errorf("the help of %s has a long line: %s", cmd.Name(), line)
			}
		}
	}
}

func TestHelpFitsTwoScreens(t *testing.T) {
	root := rootCommand(newSession(Streams{}, Backends{}))
	for _, cmd := range append(root.Commands(), root) {
		if lines := strings.Count(helpText(cmd, logWidth, false), "\n"); lines > 60 {
			t.Errorf("the help of %s has %d lines", cmd.Name(), lines)
		}
	}
}

func TestEachFlagOfAGroupExists(t *testing.T) {
	root := rootCommand(newSession(Streams{}, Backends{}))
	for _, group := range slices.Concat(commonFlags, commonGlobalFlags) {
		for name := range strings.FieldsSeq(group.flags) {
			if !slices.ContainsFunc(root.Commands(), func(cmd *cobra.Command) bool { return cmd.Flag(name) != nil }) {
				t.Errorf("no command has --%s", name)
			}
		}
	}
}
