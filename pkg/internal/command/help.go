package command

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/ui"
)

// commandGroups orders the list of commands. Those in none come last.
var commandGroups = []struct{ title, commands string }{
	{"Deploying", "apply diff sync destroy status test suspend resume"},
	{"Looking at the files, without a cluster", "list template lint explain build print-env write-values show-dag"},
	{"Charts", "deps fetch repos cache"},
}

// logWidth is what help is wrapped to outside a terminal.
const logWidth = 100

// arrangeHelp has help wrapped at words, to the terminal's width.
func arrangeHelp(root *cobra.Command) {
	root.SetHelpFunc(func(cmd *cobra.Command, _ []string) {
		width := logWidth
		if screen := ui.DetectScreen(cmd.OutOrStdout()); screen.Size != nil {
			width, _ = screen.Size()
		}
		fmt.Fprint(cmd.OutOrStdout(), helpText(cmd, max(width, 60)))
	})
}

func helpText(cmd *cobra.Command, width int) string {
	var text strings.Builder
	section := func(title, body string) {
		if body = strings.TrimRight(body, "\n"); body != "" {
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
	rest := slices.DeleteFunc(slices.Clone(cmd.Commands()), func(sub *cobra.Command) bool { return !sub.IsAvailableCommand() })
	lastTitle := "Commands"
	for _, group := range commandGroups {
		var members []*cobra.Command
		for name := range strings.FieldsSeq(group.commands) {
			if at := slices.IndexFunc(rest, func(sub *cobra.Command) bool { return sub.Name() == name }); at >= 0 {
				members, lastTitle = append(members, rest[at]), "Others"
				rest = slices.Delete(rest, at, at+1)
			}
		}
		section(group.title, commandList(members, width))
	}
	section(lastTitle, commandList(rest, width))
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
