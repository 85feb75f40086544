package command

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const referencePath = "../../../docs/commands.md"

func TestCommandReferenceIsCurrent(t *testing.T) {
	want := commandReference(rootCommand(newSession(Streams{}, Backends{})))
	if os.Getenv("UPDATE") != "" {
		if err := os.WriteFile(referencePath, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(referencePath)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(got), want); diff != "" {
		t.Errorf("docs/commands.md is stale; run `make docs`:\n%s", diff)
	}
}

func TestEveryCommandHasAnExample(t *testing.T) {
	for _, cmd := range rootCommand(newSession(Streams{}, Backends{})).Commands() {
		if cmd.IsAvailableCommand() && (cmd.Short == "" || cmd.Example == "" && !cmd.HasSubCommands()) {
			t.Errorf("the help of `%s` lacks a summary or an example", cmd.CommandPath())
		}
	}
}

func documentedCommands(parent *cobra.Command) []*cobra.Command {
	var commands []*cobra.Command
	for _, cmd := range parent.Commands() {
		if cmd.IsAvailableCommand() {
			commands = slices.Concat(commands, []*cobra.Command{cmd}, documentedCommands(cmd))
		}
	}
	return commands
}

// commandReference renders the commands' help as one page.
func commandReference(root *cobra.Command) string {
	var page strings.Builder
	page.WriteString("# Commands\n\n<!-- Generated from the commands' help by `make docs`. -->\n\n| Command | What it does |\n|---|---|\n")
	commands := documentedCommands(root)
	for _, cmd := range commands {
		name := strings.TrimPrefix(cmd.CommandPath(), "helmright ")
		fmt.Fprintf(&page, "| [`%s`](#%s) | %s |\n", name, strings.ReplaceAll(name, " ", "-"), tableCell(cmd.Short))
	}
	page.WriteString("\n## Flags of every command\n" + flagTable(root.PersistentFlags()))
	for _, cmd := range commands {
		fmt.Fprintf(&page, "\n## %s\n\n", strings.TrimPrefix(cmd.CommandPath(), "helmright "))
		if cmd.Long == "" {
			fmt.Fprintf(&page, "%s.\n", cmd.Short)
		} else {
			fmt.Fprintf(&page, "%s\n", strings.TrimSpace(cmd.Long))
		}
		if cmd.Example != "" {
			fmt.Fprintf(&page, "\n```sh%s\n```\n", strings.ReplaceAll("\n"+strings.Trim(cmd.Example, "\n"), "\n  ", "\n"))
		}
		page.WriteString(flagTable(cmd.LocalFlags()))
	}
	return page.String()
}

func flagTable(flags *pflag.FlagSet) string {
	var rows strings.Builder
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden {
			return
		}
		argument, usage := pflag.UnquoteUsage(flag)
		name := strings.TrimSpace("--" + flag.Name + " " + argument)
		if flag.Shorthand != "" {
			name = "-" + flag.Shorthand + ", " + name
		}
		if !slices.Contains([]string{"", "false", "0", "0s", "[]"}, flag.DefValue) {
			usage += " (default " + flag.DefValue + ")"
		}
		fmt.Fprintf(&rows, "| `%s` | %s |\n", strings.ReplaceAll(name, "|", `\|`), tableCell(usage))
	})
	if rows.Len() == 0 {
		return ""
	}
	return "\n| Flag | Meaning |\n|---|---|\n" + rows.String()
}

var tableCell = strings.NewReplacer("|", `\|`, "\n", " ", "<", "&lt;", "*", `\*`).Replace
