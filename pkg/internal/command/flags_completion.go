package command

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/helmright/helmright/pkg/internal/helmfile"
	"github.com/helmright/helmright/pkg/internal/helmfile/selector"
)

// completionTimeout keeps a slow template or download from hanging the shell.
const completionTimeout = 3 * time.Second

func (s *session) completeGlobalFlags(root *cobra.Command) {
	// This fails only for a flag that does not exist.
	_ = root.RegisterFlagCompletionFunc("environment", s.completion(completeEnvironments))
	_ = root.RegisterFlagCompletionFunc("selector", s.completion(completeSelectors))
}

type completer func(ctx context.Context, loader helmfile.Loader, request helmfile.Request, typed string) []string

func (s *session) completion(complete completer) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
		defer cancel()
		loader, request := s.loader(), s.request(cmd.Flags(), releaseFlags{}, helmfile.Mode{Describes: true, ReadOnly: true, Offline: true})
		loader.Stdin, request.Selectors = strings.NewReader(""), nil
		choices := slices.DeleteFunc(complete(ctx, loader, request, typed), func(choice string) bool { return !strings.HasPrefix(choice, typed) })
		slices.Sort(choices)
		return slices.Compact(choices), cobra.ShellCompDirectiveNoFileComp
	}
}

func completeEnvironments(ctx context.Context, loader helmfile.Loader, request helmfile.Request, _ string) []string {
	request.Environment = ""
	return append(loader.Environments(ctx, request), helmfile.DefaultEnvironment)
}

// completeSelectors offers name=... for each release, and the other labels once something is typed.
func completeSelectors(ctx context.Context, loader helmfile.Loader, request helmfile.Request, typed string) []string {
	result, err := loader.Load(ctx, request)
	if err != nil {
		return nil
	}
	earlierTerms := typed[:strings.LastIndex(typed, ",")+1]
	var choices []string
	for _, release := range result.Releases {
		for key, value := range release.Labels {
			if _, err := selector.Parse([]string{key + "=" + value}); err == nil && (key == "name" || typed != "") {
				choices = append(choices, earlierTerms+key+"="+value)
			}
		}
	}
	return choices
}

func completeWith(cmd *cobra.Command, flag string, choices []string) {
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}
