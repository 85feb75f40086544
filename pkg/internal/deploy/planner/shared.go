package planner

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/kube"
)

// sharer is a release as a further environment wants it. It has no step, since the first environment's deploys it.
type sharer struct {
	draft
	// first is the number of that step.
	first int
}

// withSharers notes where the environments that reach one release do not want it alike.
func (p *Planner) withSharers(ctx context.Context, drafts []draft, sharers []sharer) []draft {
	differences := make([]string, len(sharers))
	errs := make([]error, len(sharers))
	kube.Parallel(len(sharers), func(i int) {
		if first := drafts[sharers[i].first]; !first.failed() && p.Settings.Mode.FollowsFiles() {
			differences[i], errs[i] = p.difference(ctx, first, sharers[i].draft)
		}
	})
	drafts = slices.Clone(drafts)
	for i, other := range sharers {
		d := &drafts[other.first]
		if errs[i] != nil {
			d.fail(fmt.Errorf("environment %s: %w", other.Environment, errs[i]))
		}
		if differences[i] != "" {
			d.Facts.Disputes = append(d.Facts.Disputes, plan.Dispute{Environment: other.Environment, About: differences[i]})
		}
		if d.Found.Environment == other.Environment {
			d.Facts.ClusterServesEnvironment = true
		}
		// The run would otherwise destroy what one of the environments protects.
		d.Options.ProtectData = d.Options.ProtectData || other.Options.ProtectData
		d.Options.AllowDataLoss = d.Options.AllowDataLoss && other.Options.AllowDataLoss
	}
	return drafts
}

// difference says what other wants differently, or gives "".
func (p *Planner) difference(ctx context.Context, first, other draft) (string, error) {
	switch {
	case first.Installed != other.Installed:
		return "whether it is installed", nil
	case !reflect.DeepEqual(first.Options, other.Options):
		return "its keys", nil
	case !slices.Equal(first.HookEvents, other.HookEvents):
		return "its hooks", nil
	case !first.Installed || first.Decision.Suspended:
		return "", nil
	}
	d := p.drafter(other, nil, expectation{mayChange: true})
	err := d.gather(ctx)
	if mayPassLater(err) && first.Facts.Postponed == err.Error() {
		return "", nil
	} else if err != nil {
		return "", err
	}
	if d.Chart != first.Chart {
		return "its chart", nil
	}
	if d.chart == first.chart && reflect.DeepEqual(d.inputs, first.inputs) {
		return "", nil
	}
	// Values that the chart does not read, such as the environment's name, are no difference.
	if d.history, err = d.cluster.Records.Observe(ctx, d.ID); err != nil {
		return "", err
	}
	if built := d.build(ctx); built.err != nil {
		return "", built.err
	}
	if d.Facts.Postponed != "" || !d.agreesWith(ctx, first.Step, first.source) {
		return "its objects", nil
	}
	return "", nil
}
