package main

import (
	"context"
	"fmt"
	"strings"
	"time"
)

// fleetFile gives each environment namespaces of its own, which start with the project's name and the environment's.
const fleetFile = `environments:
{{- range until %d }}
  e{{ . }}: {}
{{- end }}
---
releases:
{{- range until %d }}
  - {name: app-{{ . }}, namespace: %s-{{ $.Environment.Name }}, chart: ./app, values: [{replicaCount: 1, fullnameOverride: app-{{ . }}}]}
{{- end }}
`

// environments compares one command over ten unchanged environments of a far cluster with a loop over helmfile,
// and then with one command over a hundred.
func (b *bench) environments(ctx context.Context) error {
	const few, many, faster, mostMemory = 10, 100, 60, 400 * megabyte
	releases := max(b.releases/5, 1)
	p, err := b.installedFleet(ctx, many, releases)
	if err != nil {
		return err
	}
	kubeconfig, stop, err := b.delayed(50 * time.Millisecond)
	if err != nil {
		return err
	}
	defer stop()
	p.kubeconfig = kubeconfig

	label := func(count int) string {
		return fmt.Sprintf("%d environments of %d releases, 50 ms a request: no change", count, releases)
	}
	err = b.compare(label(few), faster, func(i int, t tool) (sample, error) {
		if i == 0 {
			return p.applyUnchanged(ctx, few)
		}
		return p.loop(ctx, t, few)
	})
	if err != nil {
		return err
	}
	small := b.rows[len(b.rows)-1].ours
	large, err := b.median(b.helmright, label(many), func() (sample, error) { return p.applyUnchanged(ctx, many) })
	if err != nil {
		return err
	}
	times, memory := large.Time.Seconds()/small.Time.Seconds(), float64(large.Memory)/float64(max(small.Memory, 1))
	b.rows = append(b.rows,
		row{label: "  the same: memory", figure: megabytes(small.Memory), goal: megabytes(mostMemory), met: small.Memory < mostMemory},
		row{
			label: label(many), ours: large, figure: fmt.Sprintf("%.1fx the time, %.1fx the memory", times, memory),
			goal: fmt.Sprintf("%dx", many/few), met: max(times, memory) <= many/few,
		})
	return p.verify(ctx)
}

func (b *bench) installedFleet(ctx context.Context, environments, releases int) (*project, error) {
	p, err := b.standardProject(b.helmright, 0)
	if err != nil {
		return nil, err
	}
	for e := range environments {
		for i := range releases {
			p.releases = append(p.releases, release{name: fmt.Sprint("app-", i), namespace: fmt.Sprintf("%s-e%d", p.name, e), revision: 1})
		}
	}
	if err := p.write(map[string]string{"helmfile.yaml.gotmpl": fmt.Sprintf(fleetFile, environments, releases, p.name)}); err != nil {
		return nil, err
	}
	// They go side by side, since no pod gets ready on this cluster, and so no stage would pass.
	_, err = p.measure(ctx, "-e", "e*", "apply", "--suppress-diff")
	return p, err
}

// applyUnchanged runs one command with a stage for each environment. A change would make it fail.
func (p *project) applyUnchanged(ctx context.Context, environments int) (sample, error) {
	names := make([]string, environments)
	for i := range names {
		names[i] = fmt.Sprint("e", i)
	}
	return p.measure(ctx, "-e", strings.Join(names, ","), "apply", "--detailed-exitcode")
}

// loop applies one environment after another with a tool, and adds up the cost.
func (p *project) loop(ctx context.Context, t tool, environments int) (total sample, _ error) {
	other := *p
	other.tool = t
	for i := range environments {
		s, err := other.measure(ctx, append([]string{"-e", fmt.Sprint("e", i)}, t.apply...)...)
		if err != nil {
			return total, err
		}
		total.Time += s.Time
		total.Requests += s.Requests
		total.Memory = max(total.Memory, s.Memory)
	}
	return total, nil
}
