package execute

import (
	"context"
	"fmt"

	"github.com/helmright/helmright/pkg/internal/deploy/decide"
	"github.com/helmright/helmright/pkg/internal/helm"
)

func (t *turn) lacksMark() bool {
	step := t.Step
	return step.Mark.Owner != "" && step.Mark != t.After.Mark &&
		!step.Decision.Suspended && !t.After.Status.Gone() && !t.Planner.Policy.Removes(step)
}

func (t *turn) mark(writing context.Context, writer *helm.Writer) error {
	if !t.lacksMark() || writer.Outcome.Status.InProgress() || writer.Outcome.Status == decide.Absent {
		return nil
	}
	if err := writer.Remark(writing, t.history); err != nil {
		return fmt.Errorf("mark it for owner %s: %w", t.Step.Mark.Owner, err)
	}
	return nil
}
