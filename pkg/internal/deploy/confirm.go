package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm/change"
	"github.com/helmright/helmright/pkg/internal/spec"
)

func (p *pipeline) confirm(ctx context.Context, steps []plan.Step) error {
	if p.Confirm == nil {
		return p.confirmLoss(ctx, steps)
	}
	return p.ask(ctx, slices.DeleteFunc(slices.Clone(steps), func(step plan.Step) bool { return !step.ChangesCluster() }), verbOf)
}

// confirmLoss asks about the data that a destroy would delete. Any other run has stopped for it, or was told to go ahead.
func (p *pipeline) confirmLoss(ctx context.Context, steps []plan.Step) error {
	var names []string
	for _, step := range steps {
		if !step.Options.AllowDataLoss && slices.ContainsFunc(step.Changes, change.Change.DestroysData) {
			names = append(names, step.Name)
		}
	}
	if p.ConfirmLoss == nil || p.Settings.Mode != plan.Destroy || len(names) == 0 {
		return nil
	}
	agreed, err := p.ConfirmLoss(ctx, "This destroys the data of "+strings.Join(names, ", ")+". Go ahead?")
	if err == nil && !agreed {
		return errors.New("not confirmed; --allow-data-loss destroys the data without asking")
	}
	return err
}

func verbOf(step plan.Step) string {
	switch {
	case step.HasAction():
		return string(step.Decision.Action)
	case len(step.Leftovers) > 0:
		return "remove the leftovers of"
	}
	return "label the namespace of"
}

// ask has the user confirm, if d.Confirm is set, what is to be done to the steps and where.
func (d *Deployer) ask(ctx context.Context, steps []plan.Step, verb func(plan.Step) string) error {
	if d.Confirm == nil || len(steps) == 0 {
		return nil
	}
	steps = slices.SortedStableFunc(slices.Values(steps), func(x, y plan.Step) int { return cmp.Compare(x.ID.Context, y.ID.Context) })
	var question strings.Builder
	for i, step := range steps {
		if i == 0 || step.ID.Context != steps[i-1].ID.Context {
			client, err := d.Clusters.client(step.Declared.Context)
			if err != nil {
				return err
			}
			fmt.Fprintf(&question, "On %s:\n", client.Cluster)
		}
		// The line above has named the context.
		name := strings.Replace(step.Name, step.ID.String(), spec.ID{Namespace: step.ID.Namespace, Name: step.ID.Name}.String(), 1)
		fmt.Fprintf(&question, "  %-9s  %s\n", verb(step), name)
	}
	agreed, err := d.Confirm(ctx, question.String()+"Go ahead?")
	if err == nil && !agreed {
		return errors.New("not confirmed")
	}
	return err
}
