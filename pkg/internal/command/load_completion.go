package command

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/helmright/helmright/pkg/internal/helmfile"
	"github.com/helmright/helmright/pkg/internal/helmfile/selector"
)

// completionTimeout keeps a slow template or download from hanging the shell.
const completionTimeout = 3 * time.Second

func (a *app) completeFileFlags(flags *pflag.FlagSet) {
	// Cobra files completions under the flag, whichever command registers them.
	holder := &cobra.Command{}
	holder.Flags().AddFlagSet(flags)
	_ = holder.RegisterFlagCompletionFunc("environment", a.completion(completeEnvironments))
	_ = holder.RegisterFlagCompletionFunc("selector", a.completion(completeSelectors))
}

type completer func(ctx context.Context, loader helmfile.Loader, request helmfile.Request, typed string) []string

func (a *app) completion(complete completer) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
		defer cancel()
		loader, request := a.loader(), a.request(cmd)
		loader.Log, loader.Stdin = slog.New(slog.DiscardHandler), strings.NewReader("")
		request.Inspect, request.Selectors = true, nil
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
