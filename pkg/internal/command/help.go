package command

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/phrase"
	"github.com/helmright/helmright/pkg/internal/ui"
)

// helpGroup is the heading under which help lists a command.
type helpGroup string

const (
	deploying  helpGroup = "Deploying"
	inspecting helpGroup = "Looking at the files, without a cluster"
	fetching   helpGroup = "Charts"
	others     helpGroup = "Others"
	// unlisted commands exist only because helmfile's scripts call them.
	unlisted helpGroup = "Only for helmfile's scripts"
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
	show := func(cmd *cobra.Command, all bool) {
		width := logWidth
		if screen := ui.DetectScreen(terminal); screen.Size != nil {
			width, _ = screen.Size()
		}
		fmt.Fprint(cmd.OutOrStdout(), helpText(cmd, max(width, 60), all))
	}
	root.SetHelpFunc(func(cmd *cobra.Command, _ []string) { show(cmd, false) })

	var all bool
	help := &cobra.Command{
		Use: "help [COMMAND]", Short: "Show the help of a command", Example: "  helmright help apply --all",
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
			parent, _, _ := root.Find(args)
			for _, cmd := range parent.Commands() {
				names = append(names, cmd.Name())
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(_ *cobra.Command, args []string) error {
			cmd, _, err := root.Find(args)
			if err == nil {
				show(cmd, all)
			}
			return err
		},
	}
	help.Flags().BoolVar(&all, "all", false, "list the rare flags too")
	root.SetHelpCommand(help)
}

func helpText(cmd *cobra.Command, width int, all bool) string {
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
		if all {
			section(string(unlisted), commandList(unlisted.members(cmd), width))
		}
	}
	sections, leftOut := flagSections(cmd, width, all)
	for _, flags := range sections {
		section(flags.title, flags.text)
	}
	if all {
		section("Flags of every command", cmd.InheritedFlags().FlagUsagesWrapped(width))
		return text.String()
	}
	return text.String() + "\n" + strings.Join(ui.Wrap(furtherHelp(cmd, leftOut), width), "\n") + "\n"
}

// furtherHelp says where the flags are that a short help leaves out.
func furtherHelp(cmd *cobra.Command, leftOut int) string {
	var sentences []string
	if leftOut > 0 {
		name := strings.TrimPrefix(cmd.CommandPath(), cmd.Root().Name())
		sentences = append(sentences, fmt.Sprintf("`helmright help%s --all` lists %s.", name, phrase.Count(leftOut, "more flag")))
	}
	if cmd.HasParent() {
		sentences = append(sentences, "`helmright --help` lists the flags of every command, such as -e and -l.")
	}
	return strings.Join(sentences, " ")
}

func commandList(commands []*cobra.Command, width int) string {
	const indent = "                "
	var list strings.Builder
	for _, cmd := range commands {
		fmt.Fprintf(&list, "%-*s%s\n", len(indent), "  "+cmd.Name(), strings.Join(ui.Wrap(cmd.Short, width-len(indent)), "\n"+indent))
	}
	return list.String()
}
