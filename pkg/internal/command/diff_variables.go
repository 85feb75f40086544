package command

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/helmright/helmright/pkg/internal/ui"
	"github.com/helmright/helmright/pkg/internal/ui/diff"
)

// noEffectDiffVariables are the variables of helm-diff that cannot be honoured, with the reasons.
var noEffectDiffVariables = [][2]string{
	{"HELM_DIFF_NORMALIZE_MANIFESTS", "objects are always compared by their content"},
	{"HELM_DIFF_USE_UPGRADE_DRY_RUN", "charts are always rendered against the cluster. --preflight also sends each change as a dry run"},
	{"HELM_DIFF_IGNORE_UNKNOWN_FLAGS", "a raw Helm flag that helmright cannot translate is always an error"},
	{"HELM_DIFF_THREE_WAY_MERGE_MODE", "the live objects are always compared on this machine"},
	{"HELM_DIFF_TOOL", "another program would be handed the objects with their secrets"},
}

// showsDiffs reports whether a command has diffFlags, and so stands where helmfile would run helm-diff.
func showsDiffs(flags *pflag.FlagSet) bool { return flags.Lookup("strip-trailing-cr") != nil }

// applyDiffVariables gives helm-diff's variables to their flags. A flag wins, also one in diffArgs.
func (s *session) applyDiffVariables() {
	flags := s.cmd.Flags()
	if !showsDiffs(flags) {
		return
	}
	notice := func(variable, reason string) { s.log.Warn(fmt.Sprintf("%s has no effect: %s.", variable, reason)) }
	if lines := os.Getenv("HELM_DIFF_OUTPUT_CONTEXT"); lines != "" {
		if _, err := strconv.Atoi(lines); err != nil || setDefault(flags.Lookup("context"), lines) != nil {
			notice("HELM_DIFF_OUTPUT_CONTEXT", "it is not a whole number")
		}
	}
	if format := strings.TrimSpace(os.Getenv("HELM_DIFF_OUTPUT")); format != "" {
		flag := cmp.Or(flags.Lookup(diffOutputFlag), flags.Lookup("output"))
		if !slices.Contains(diff.Formats(), format) || setDefault(flag, format) != nil {
			notice("HELM_DIFF_OUTPUT", "it is not one of "+strings.Join(diff.Formats(), ", "))
		}
	}
	for _, variable := range noEffectDiffVariables {
		if value := os.Getenv(variable[0]); value != "" && value != "false" {
			notice(variable[0], variable[1])
		}
	}
}

func setDefault(flag *pflag.Flag, value string) error {
	if flag.Changed {
		return nil
	}
	return flag.Value.Set(value)
}

// wantsThreeWayMerge reads the variable as helm-diff does, unless --drift was given a value.
func wantsThreeWayMerge(flags *pflag.FlagSet) bool {
	return os.Getenv("HELM_DIFF_THREE_WAY_MERGE") == "true" && showsDiffs(flags) && !flags.Changed("drift")
}

// outputScreen is that of standard output, where the diffs go.
func (s *session) outputScreen() ui.Screen {
	screen := s.global.screen(s.streams.Out)
	color, err := strconv.ParseBool(os.Getenv("HELM_DIFF_COLOR"))
	if err == nil && showsDiffs(s.cmd.Flags()) && !s.global.color && !s.global.noColor {
		screen.Color = color
	}
	return screen
}
