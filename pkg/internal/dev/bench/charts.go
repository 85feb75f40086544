package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chartutil"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/metadata"

	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

// chartSet is the charts of a folder, each installed under its folder's name in a namespace of that name.
type chartSet struct {
	dir   string
	names []string
	// changed is the chart that gets new podAnnotations. It is largestChart if the folder has that.
	changed string
}

const largestChart = "kube-prometheus-stack"

func findCharts(dir string) (set chartSet, err error) {
	if set.dir, err = filepath.Abs(dir); err != nil {
		return set, err
	}
	entries, err := os.ReadDir(set.dir)
	if err != nil {
		return set, err
	}
	for _, entry := range entries {
		if isChart, _ := chartutil.IsChartDir(filepath.Join(set.dir, entry.Name())); !isChart {
			continue
		}
		set.names = append(set.names, entry.Name())
		values, _ := chartutil.ReadValuesFile(filepath.Join(set.dir, entry.Name(), "values.yaml"))
		if entry.Name() == largestChart || set.changed == "" && values["podAnnotations"] != nil {
			set.changed = entry.Name()
		}
	}
	if set.changed == "" {
		return set, fmt.Errorf("%s holds no chart with podAnnotations among its values, so none could be changed", dir)
	}
	return set, nil
}

// charts compares the tools on real charts. Each tool has a cluster of its own, since cluster-wide objects have one owner.
func (b *bench) charts(ctx context.Context) (err error) {
	if b.chartsDir == "" {
		fmt.Println("The workload `charts` is left out: give -charts a folder of charts.")
		return nil
	}
	set, err := findCharts(b.chartsDir)
	if err != nil {
		return err
	}
	projects, revisions := make([]*project, len(b.tools)), make([]int, len(b.tools))
	for i, t := range b.tools {
		cluster, startErr := testcluster.Start()
		if startErr != nil {
			return startErr
		}
		defer func() { err = errors.Join(err, cluster.Stop()) }()
		projects[i], revisions[i] = b.emptyProject(t), 1
		projects[i].cluster, projects[i].kubeconfig = cluster, cluster.Kubeconfig
	}
	apply := func(i int, _ tool) (sample, error) { return set.apply(ctx, projects[i], revisions[i]) }
	label := fmt.Sprintf("%d real charts: ", len(set.names))
	if err := b.compareOnce(label+"install", 3, apply); err != nil {
		return err
	}
	return errors.Join(
		b.compare(label+"no change", 35, apply),
		b.compare(label+"1 changed", 20, func(i int, t tool) (sample, error) {
			revisions[i]++
			return apply(i, t)
		}),
		b.compare(label+"template", 10, func(i int, t tool) (sample, error) { return set.template(ctx, projects[i], t) }),
	)
}

// apply fails unless the changed release is then at the given revision, and all others at their first.
func (c chartSet) apply(ctx context.Context, p *project, revision int) (sample, error) {
	file := "releases:\n"
	for _, name := range c.names {
		values := ""
		if name == c.changed {
			values = fmt.Sprintf("{podAnnotations: {revision: '%d'}}", revision)
		}
		if name == largestChart {
			values = "{prometheusOperator: " + values + "}"
		}
		file += fmt.Sprintf("  - {name: %s, namespace: %[1]s, chart: %q, disableValidationOnInstall: true, values: [%s]}\n", name,
			filepath.Join(c.dir, name), values)
	}
	if err := p.write(map[string]string{"helmfile.yaml": file}); err != nil {
		return sample{}, err
	}
	s, err := p.measure(ctx, p.tool.apply...)
	if err != nil {
		return s, err
	}
	records, err := metadata.NewForConfigOrDie(p.cluster.Config).Resource(corev1.SchemeGroupVersion.WithResource("secrets")).
		List(ctx, metav1.ListOptions{LabelSelector: "owner=helm,status=deployed"})
	if err != nil {
		return s, err
	}
	for _, name := range c.names {
		want := recordName(name, map[bool]int{false: 1, true: revision}[name == c.changed])
		if !slices.ContainsFunc(records.Items, func(record metav1.PartialObjectMetadata) bool { return record.Name == want }) {
			return s, fmt.Errorf("%s did not leave %s deployed", p.tool.name, want)
		}
	}
	return s, nil
}

func (c chartSet) template(ctx context.Context, p *project, t tool) (sample, error) {
	s, err := p.measure(ctx, t.template...)
	if err == nil && !strings.Contains(s.stdout, "# Source: "+c.changed+"/") {
		err = fmt.Errorf("%s did not print the objects of %s", t.name, c.changed)
	}
	return s, err
}
