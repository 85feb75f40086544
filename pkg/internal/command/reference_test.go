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

// commandReference renders the commands' help as one page. A flag that several commands share stands once.
func commandReference(root *cobra.Command) string {
	commands := documentedCommands(root)
	name := func(cmd *cobra.Command) string { return strings.TrimPrefix(cmd.CommandPath(), "helmright ") }
	var page strings.Builder
	page.WriteString("# Commands\n\n<!-- Generated from the commands' help by `make docs`. -->\n\n")
	page.WriteString("`helmright COMMAND --help` has examples.\n\n| Command | What it does |\n|---|---|\n")
	users := map[string][]string{}
	var rows []string
	for _, cmd := range commands {
		fmt.Fprintf(&page, "| `%s` | %s |\n", name(cmd), tableCell(cmd.Short))
		for _, row := range flagRows(cmd.LocalFlags()) {
			if users[row] == nil {
				rows = append(rows, row)
			}
			users[row] = append(users[row], "`"+name(cmd)+"`")
		}
	}
	const header = "\n\n| Flag | Meaning |\n|---|---|\n"
	page.WriteString("\n## Flags of every command" + header + strings.Join(flagRows(root.PersistentFlags()), ""))
	tables := map[string]string{}
	var headings []string
	for _, row := range rows {
		heading := strings.Join(users[row], ", ")
		if tables[heading] == "" {
			headings = append(headings, heading)
		}
		tables[heading] += row
	}
	for _, heading := range headings {
		page.WriteString("\n## Flags of " + heading + header + tables[heading])
	}
	return page.String()
}

func flagRows(flags *pflag.FlagSet) []string {
	var rows []string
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
		rows = append(rows, fmt.Sprintf("| `%s` | %s |\n", strings.ReplaceAll(name, "|", `\|`), tableCell(usage)))
	})
	return rows
}

var tableCell = strings.NewReplacer("|", `\|`, "\n", " ", "<", "&lt;", "*", `\*`).Replace
