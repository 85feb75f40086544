package command

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// flagGroup is a heading of the help, and its flags with the most used first.
type flagGroup struct{ title, flags string }

// commonFlags are those that a short help lists, of the ones that its command has.
var commonFlags = []flagGroup{
	{"What to do", "plan out encrypt-to all before to-revision hold from-cluster older-than dry-run drift set values owner prune"},
	{"Checks", "wait timeout test soak preflight"},
	{"Going ahead all the same", "allow-data-loss take-ownership"},
	{"Output", "report report-file detailed-exitcode context show-secrets"},
	{"Limits", "concurrency fail-fast deadline"},
}

// commonGlobalFlags are those that the help of helmright itself lists.
var commonGlobalFlags = []flagGroup{
	{"Flags of every command", "file environment selector namespace kube-context interactive"},
}

// fewFlags is the most that a help lists without sorting them into groups.
const fewFlags = 22

// flagSection is a heading and the text of its flags.
type flagSection struct{ title, text string }

// flagSections gives a command's own flags. leftOut counts those that only --all lists.
func flagSections(cmd *cobra.Command, width int, all bool) (sections []flagSection, leftOut int) {
	var rest []*pflag.Flag
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden && flag.Name != "help" {
			rest = append(rest, flag)
		}
	})
	groups := commonFlags
	if !cmd.HasParent() {
		groups = commonGlobalFlags
	} else if len(rest) <= fewFlags && !slices.ContainsFunc(rest, func(flag *pflag.Flag) bool { return flag.Name == "preflight" }) {
		return []flagSection{{"Flags", usages(rest, width)}}, 0
	}
	for _, group := range groups {
		var members []*pflag.Flag
		for name := range strings.FieldsSeq(group.flags) {
			if at := slices.IndexFunc(rest, func(flag *pflag.Flag) bool { return flag.Name == name }); at >= 0 {
				members = append(members, rest[at])
				rest = slices.Delete(rest, at, at+1)
			}
		}
		sections = append(sections, flagSection{group.title, usages(members, width)})
	}
	if !all {
		return sections, len(rest)
	}
	return append(sections, flagSection{"Other flags", usages(rest, width)}), 0
}

// usages keeps the flags in their order.
func usages(flags []*pflag.Flag, width int) string {
	set := pflag.NewFlagSet("", pflag.ContinueOnError)
	set.SortFlags = false
	for _, flag := range flags {
		set.AddFlag(flag)
	}
	text := set.FlagUsagesWrapped(width)
	if slices.ContainsFunc(flags, func(flag *pflag.Flag) bool { return flag.Shorthand != "" }) {
		return text
	}
	// Without any short flag, the room for one is wasted.
	text = set.FlagUsagesWrapped(width + len("-f, "))
	return strings.TrimPrefix(strings.ReplaceAll("\n"+text, "\n    ", "\n"), "\n")
}
