package command

import (
	"strings"
	"testing"
)

func TestHelpFitsANarrowTerminalAndListsEveryCommand(t *testing.T) {
	root := rootCommand(newSession(Streams{}, Backends{}))
	overview := helpText(root, 80)
	for _, cmd := range root.Commands() {
		if !strings.Contains(overview, "\n  "+cmd.Name()+" ") {
			t.Errorf("the overview lacks %s", cmd.Name())
		}
		// Examples are commands to copy, and so are never wrapped.
		for line := range strings.Lines(overview + strings.Replace(helpText(cmd, 80), cmd.Example, "", 1)) {
			if len(line) > 81 {
				t.Errorf("the help of %s has a long line: %s", cmd.Name(), line)
			}
		}
	}
}
