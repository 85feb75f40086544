package inspect

import (
	"context"
	"fmt"
	"strings"

	"github.com/helmright/helmright/pkg/internal/helm/render"
	"github.com/helmright/helmright/pkg/internal/spec"
)

// LintOptions says how strictly Lint checks.
type LintOptions struct {
	render.LintOptions
	// UnusedValues fails a release that sets a value which its chart cannot read.
	UnusedValues bool
	// APIs fails a release with an object whose API its version of Kubernetes no longer serves.
	APIs        bool
	Concurrency int
}

type lintResult struct {
	messages []string
	passed   bool
}

// Lint checks the chart of each release with its values.
func (in *Inspector) Lint(ctx context.Context, options LintOptions) error {
	releases, err := in.installed()
	if err != nil {
		return err
	}
	requestFor := in.offlineRequests()
	results, err := forEachRelease(ctx, releases, options.Concurrency, func(release *spec.Release) (result lintResult, err error) {
		request, err := requestFor(ctx, release)
		if err == nil {
			result.messages, result.passed, err = render.Lint(ctx, request, options.LintOptions)
		}
		if err == nil && options.APIs {
			result = in.lintAPIs(ctx, request, options.Strict, result)
		}
		if err != nil || !options.UnusedValues {
			return result, err
		}
		messages, err := in.unusedValues(ctx, release, request)
		return lintResult{append(result.messages, messages...), result.passed && len(messages) == 0}, err
	})
	if err != nil {
		return err
	}
	var failed []string
	for i, release := range releases {
		text := fmt.Sprintf("==> Linting %s (%s)\n%s", release.ID, in.showSource(release.Chart.Name), asLines(results[i].messages))
		for line := range strings.SplitSeq(in.Masker.Mask(text), "\n") {
			fmt.Fprintln(in.Out, printable(line))
		}
		if !results[i].passed {
			failed = append(failed, release.String())
		}
	}
	fmt.Fprintf(in.Out, "%d chart(s) linted, %d chart(s) failed\n", len(releases), len(failed))
	if len(failed) > 0 {
		return fmt.Errorf("lint failed for %s", strings.Join(failed, ", "))
	}
	return nil
}

func asLines(texts []string) string {
	return strings.Join(append(texts, ""), "\n")
}
