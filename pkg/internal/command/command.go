package command

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/deploy"
	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helmfile"
)

// command is a row of the command table.
type command struct {
	// name is "parent child" for a subcommand, whose row comes after its parent's.
	name, alias string
	group       helpGroup
	options     options
	mode        mode
	// hookName is the command's name for prepare and cleanup hooks, where helmfile gives them another.
	// stepName is that for the hooks around a write.
	hookName, stepName string
	// plansFor names the command that carries out a plan which this one saves.
	plansFor string
}

// options holds the flags of one command. Each command has a type of its own, in a file of its own.
type options interface {
	// define returns the command's help, with its flags bound to the options. Use holds only
	// the arguments after the name. Without Args, the command takes none.
	define() *cobra.Command
	// run does the work. Loading may set more flags, from raw Helm flags in the files, so read the options after it.
	run(ctx context.Context, s *session, args []string) error
}

// access is what a command does with a cluster.
type access int

const (
	offline access = iota
	reads
	writes
)

// mode declares how a command behaves. Code asks the mode, and never the name.
type mode struct {
	cluster access
	// asks is set if --interactive applies.
	asks bool
	// prepares is set if the prepare and cleanup hooks fire around the work.
	prepares bool
	// takesStages is set if -e may name several environments although the command needs no cluster.
	takesStages bool
	// readsCharts is set for an offline command that needs the chart of each release.
	readsCharts bool
	// plans is set for a command that makes a plan.
	plans plan.Mode
	diffs deploy.Diffs

	// The rest say how the files are loaded. helmfile.Mode explains them.
	describes, allowsDuplicates, compares, uninstalls, syncArgs, templateArgs bool
}

// fileMode says how the command loads release files.
func (c command) fileMode() helmfile.Mode {
	m := c.mode
	return helmfile.Mode{
		PrepareCommand: cmp.Or(c.hookName, c.name), DeployCommand: c.name, StepCommand: c.stepName,
		ReadOnly: m.cluster != writes, Offline: m.cluster == offline,
		Describes: m.describes, AllowsDuplicates: m.allowsDuplicates, Compares: m.compares, Uninstalls: m.uninstalls,
		SyncArgs: m.syncArgs, TemplateArgs: m.templateArgs,
	}
}

// savedPlanMode loads the files just as the command that will carry the plan out would.
// Only the prepare and cleanup hooks, which fire now, see this command's name.
func (c command) savedPlanMode() helmfile.Mode {
	table := commandTable()
	m := table[slices.IndexFunc(table, func(other command) bool { return other.name == c.plansFor })].fileMode()
	m.PrepareCommand = c.name
	return m
}

// addTo puts the command under root, to run in the session s.
func (c command) addTo(root *cobra.Command, s *session) {
	words := strings.Fields(c.name)
	parent, _, _ := root.Find(words[:len(words)-1])
	cmd := c.options.define()
	cmd.Use = strings.TrimSpace(words[len(words)-1] + " " + cmd.Use)
	cmd.Aliases = strings.Fields(c.alias)
	if cmd.Args == nil {
		cmd.Args = cobra.NoArgs
	}
	if cmd.ValidArgs == nil && cmd.ValidArgsFunction == nil {
		cmd.ValidArgsFunction = cobra.NoFileCompletions
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := s.start(c, cmd); err != nil {
			return err
		}
		return s.traced(cmd.Context(), func(ctx context.Context) error { return c.options.run(ctx, s, args) })
	}
	parent.AddCommand(cmd)
}
