package main

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// delayed starts a proxy that holds each request back, as the way to a far cluster does.
func (b *bench) delayed(delay time.Duration) (kubeconfig string, stop func(), err error) {
	return b.cluster.StartProxy(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		time.Sleep(delay)
		next.ServeHTTP(w, r)
	})
}

const configMaps = `{{- range until (int .Values.objects) }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ $.Release.Name }}-{{ . }}, labels: {round: {{ quote $.Values.round }}}}
data: {round: {{ quote $.Values.round }}}
{{- end }}
`

// runChain measures a command on a chain of releases of ConfigMaps, and checks that it left all of them at the round.
// Round 0 is for a command that leaves none.
func (p *project) runChain(ctx context.Context, args []string, links, objects, round int) (sample, error) {
	var file strings.Builder
	file.WriteString("releases:\n")
	for i, needs := 0, ""; i < links; i++ {
		fmt.Fprintf(&file, "  - {name: r%d, namespace: %s, chart: ./app, needs: [%s], values: [{objects: %d, round: %d}]}\n", i, p.name, needs,
			objects, round)
		needs = fmt.Sprintf("%s/r%d", p.name, i)
	}
	if err := p.writeChart(file.String(), configMaps); err != nil {
		return sample{}, err
	}
	s, err := p.measure(ctx, args...)
	if err != nil {
		return s, err
	}
	selector, want := fmt.Sprint("round=", round), links*objects
	if round == 0 {
		selector, want = "round", 0
	}
	found, err := p.cluster.Client.CoreV1().ConfigMaps(p.name).List(ctx, metav1.ListOptions{LabelSelector: selector})
	if err == nil && len(found.Items) != want {
		err = fmt.Errorf("%s left %d ConfigMaps with %s, not %d", p.tool.name, len(found.Items), selector, want)
	}
	return s, err
}

// largeRelease compares the tools on one release of many objects in a far cluster.
func (b *bench) largeRelease(ctx context.Context) error {
	kubeconfig, stop, err := b.delayed(100 * time.Millisecond)
	if err != nil {
		return err
	}
	defer stop()
	objects, projects := 2*b.releases, make([]*project, len(b.tools))
	for i, t := range b.tools {
		projects[i] = b.emptyProject(t)
		projects[i].kubeconfig = kubeconfig
	}
	for _, step := range []struct {
		label  string
		round  int
		factor float64
	}{{"install", 1, 15}, {"upgrade of all", 2, 30}, {"uninstall", 0, 1}} {
		err := b.compareOnce(fmt.Sprintf("%d objects, 100 ms a request: %s", objects, step.label), step.factor,
			func(i int, t tool) (sample, error) {
				if step.round == 0 {
					return projects[i].runChain(ctx, t.destroy, 1, objects, 0)
				}
				return projects[i].runChain(ctx, t.apply, 1, objects, step.round)
			})
		if err != nil {
			return err
		}
	}
	return nil
}

// chain counts the round trips that a release adds to a chain of needs: the time that more links take, over the delay of a request.
// The delay is long so that the work of both ends is small beside it. That work still counts against helmright.
func (b *bench) chain(ctx context.Context) error {
	const delay, added = 200 * time.Millisecond, 4
	kubeconfig, stop, err := b.delayed(delay)
	if err != nil {
		return err
	}
	defer stop()
	short, long := b.emptyProject(b.helmright), b.emptyProject(b.helmright)
	short.kubeconfig, long.kubeconfig = kubeconfig, kubeconfig
	for round, step := range []struct {
		label string
		most  float64
	}{{"install", 8}, {"upgrade", 9}} {
		one, err := short.runChain(ctx, b.helmright.apply, 1, 1, round+1)
		if err != nil {
			return err
		}
		many, err := long.runChain(ctx, b.helmright.apply, 1+added, 1, round+1)
		if err != nil {
			return err
		}
		trips := (many.Time - one.Time).Seconds() / delay.Seconds() / added
		b.rows = append(b.rows, row{
			label: fmt.Sprintf("chain of %d, %s a request: %s", 1+added, delay, step.label), ours: many,
			figure: fmt.Sprintf("%.1f round trips a link", trips), goal: fmt.Sprint(step.most), met: math.Round(trips) <= step.most,
		})
	}
	return nil
}
