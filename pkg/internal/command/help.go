package command

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/ui"
)

// helpGroup is the heading under which help lists a command.
type helpGroup string

const (
	deploying  helpGroup = "Deploying"
	inspecting helpGroup = "Looking at the files, without a cluster"
	fetching   helpGroup = "Charts"
	others     helpGroup = "Others"
)

var helpGroups = []helpGroup{deploying, inspecting, fetching, others}

func (g helpGroup) members(root *cobra.Command) []*cobra.Command {
	var members []*cobra.Command
	for _, c := range commandTable() {
		if cmd, _, err := root.Find([]string{c.name}); err == nil && c.group == g {
			members = append(members, cmd)
		}
	}
	return members
}

// logWidth is what help is wrapped to outside a terminal.
const logWidth = 100

// arrangeHelp has help wrapped at words, to the terminal's width.
func arrangeHelp(root *cobra.Command, terminal io.Writer) {
	root.SetHelpFunc(func(cmd *cobra.Command, _ []string) {
		width := logWidth
		if screen := ui.DetectScreen(terminal); screen.Size != nil {
			width, _ = screen.Size()
		}
		fmt.Fprint(cmd.OutOrStdout(), helpText(cmd, max(width, 60)))
	})
}

func helpText(cmd *cobra.Command, width int) string {
	var text strings.Builder
	section := func(title, body string) {
		body = strings.TrimRight(body, "\n")
		if body != "" {
			fmt.Fprintf(&text, "\n%s:\n%s\n", title, body)
		}
	}
	about := cmd.Long
	if about == "" {
		about = cmd.Short + "."
	}
	text.WriteString(strings.Join(ui.Wrap(strings.ReplaceAll(about, "\n", " "), min(width, logWidth)), "\n") + "\n")
	if cmd.HasAvailableSubCommands() {
		section("Usage", "  "+cmd.CommandPath()+" COMMAND [flags]")
	} else {
		section("Usage", "  "+cmd.UseLine())
	}
	if len(cmd.Aliases) > 0 {
		section("Also called", "  "+strings.Join(cmd.Aliases, ", "))
	}
	section("Examples", cmd.Example)
	if cmd.HasParent() {
		section("Commands", commandList(cmd.Commands(), width))
	} else {
		for _, group := range helpGroups {
			section(string(group), commandList(group.members(cmd), width))
		}
	}
	section("Flags", cmd.LocalFlags().FlagUsagesWrapped(width))
	section("Flags of every command", cmd.InheritedFlags().FlagUsagesWrapped(width))
	return text.String()
}

func commandList(commands []*cobra.Command, width int) string {
	const indent = "                "
	var list strings.Builder
	for _, cmd := range commands {
		fmt.Fprintf(&list, "%-*s%s\n", len(indent), "  "+cmd.Name(), strings.Join(ui.Wrap(cmd.Short, width-len(indent)), "\n"+indent))
	}
	return list.String()
}
