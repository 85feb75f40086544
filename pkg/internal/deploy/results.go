package deploy

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/helmright/helmright/pkg/internal/deploy/execute"
	"github.com/helmright/helmright/pkg/report"
)

// Result is what became of one release in a command that makes no plan. It is masked.
type Result struct {
	Name        string        `json:"name"`
	Namespace   string        `json:"namespace"`
	Context     string        `json:"context"`
	Environment string        `json:"environment"`
	Result      report.Result `json:"result"`
	Reason      string        `json:"reason"`
	Error       string        `json:"error,omitempty"`

	// release is the name that messages use.
	release string
}

// results prints the outcomes' errors, and returns ErrReported if there are any.
func (d *Deployer) results(outcomes []execute.Outcome) ([]Result, error) {
	var errs []error
	results := make([]Result, len(outcomes))
	for i, outcome := range outcomes {
		step := outcome.Step
		masker := d.Masker.For(step.Name)
		results[i] = Result{
			Name: step.ID.Name, Namespace: step.ID.Namespace, Context: step.ID.Context, Environment: step.Environment,
			Result: outcome.Result, Reason: masker.Mask(outcome.Reason), release: step.Name,
		}
		if outcome.Err != nil {
			results[i].Error = masker.Mask(outcome.Err.Error())
			errs = append(errs, fmt.Errorf("%s: %w", step.Name, outcome.Err))
		}
	}
	d.Console.Close()
	d.Console.Error(errors.Join(errs...))
	if len(errs) > 0 {
		return results, ErrReported
	}
	return results, nil
}

// PrintResults prints a table of what became of each release.
func (d *Deployer) PrintResults(results []Result) {
	rows := make([][]string, len(results))
	for i, result := range results {
		rows[i] = []string{result.release, cmp.Or(result.Reason, "failed")}
	}
	d.Console.Table([]string{"RELEASE", "RESULT"}, rows)
}
