package main

import (
	"context"
	"fmt"
	"time"
)

// apply compares the tools on the standard project.
func (b *bench) apply(ctx context.Context) error {
	projects := make([]*project, len(b.tools))
	err := b.compare(fmt.Sprintf("%d releases: install", b.releases), 22, func(i int, t tool) (s sample, err error) {
		if projects[i], err = b.standardProject(t, b.releases); err != nil {
			return s, err
		}
		return projects[i].apply(ctx, t.apply)
	})
	if err != nil {
		return err
	}
	few := min(5, b.releases)
	for _, step := range []struct {
		label   string
		changed int
		factor  float64
	}{{"no change", 0, 90}, {fmt.Sprint(few, " changed"), few, 60}, {"all changed", b.releases, 30}} {
		err := b.compare(fmt.Sprintf("%d releases: %s", b.releases, step.label), step.factor, func(i int, t tool) (sample, error) {
			projects[i].change(step.changed)
			return projects[i].apply(ctx, t.apply)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// unchanged measures helmright on a project that is already applied.
func (b *bench) unchanged(ctx context.Context, p *project, label string) (row, error) {
	s, err := b.median(p.tool, label, func() (sample, error) { return p.apply(ctx, p.tool.apply) })
	return row{label: label, ours: s}, err
}

// baseline installs n releases and adds the row for applying them again, for another row to be held against.
func (b *bench) baseline(ctx context.Context, n int, label string) (*project, sample, error) {
	p, err := b.installed(ctx, n)
	if err != nil {
		return nil, sample{}, err
	}
	r, err := b.unchanged(ctx, p, label)
	if err == nil {
		b.rows = append(b.rows, r)
	}
	return p, r.ours, err
}

// scale checks that ten times the releases cost about ten times as much.
func (b *bench) scale(ctx context.Context) error {
	_, small, err := b.baseline(ctx, b.releases, fmt.Sprintf("%d unchanged", b.releases))
	if err != nil {
		return err
	}
	p, err := b.installed(ctx, 10*b.releases)
	if err != nil {
		return err
	}
	r, err := b.unchanged(ctx, p, fmt.Sprintf("%d unchanged", 10*b.releases))
	if err != nil {
		return err
	}
	ratio := r.ours.Time.Seconds() / small.Time.Seconds()
	r.figure, r.goal, r.met = fmt.Sprintf("%.1fx as long", ratio), "12x, 500 MB", ratio <= 12 && r.ours.Memory < 500*megabyte
	b.rows = append(b.rows, r)
	return nil
}

// latency checks the cost of a cluster that is far away. The proxy's own work counts against helmright.
func (b *bench) latency(ctx context.Context) error {
	p, near, err := b.baseline(ctx, b.releases, fmt.Sprintf("%d unchanged, no delay", b.releases))
	if err != nil {
		return err
	}
	kubeconfig, stop, err := b.delayed(50 * time.Millisecond)
	if err != nil {
		return err
	}
	defer stop()
	p.kubeconfig = kubeconfig
	r, err := b.unchanged(ctx, p, fmt.Sprintf("%d unchanged, 50 ms a request", b.releases))
	if err != nil {
		return err
	}
	added := r.ours.Time - near.Time
	r.figure, r.goal, r.met = seconds(added)+" longer", "1.5 s", added <= 1500*time.Millisecond
	b.rows = append(b.rows, r)
	return nil
}
