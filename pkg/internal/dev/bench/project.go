package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"helm.sh/helm/v3/pkg/chartutil"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/metadata"

	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

// project is a generated folder with a home of its own, and so a cold cache, for one tool.
type project struct {
	cluster    *testcluster.Cluster
	tool       tool
	kubeconfig string
	name, dir  string
	// header stands above the releases in the release file.
	header   string
	releases []release
}

// release is wanted with as many replicas as its revision's number, so that each change can be seen in the cluster.
type release struct {
	name, namespace string
	// chart holds the keys that name the chart.
	chart    string
	revision int
}

func (b *bench) emptyProject(t tool) *project {
	b.projects++
	name := fmt.Sprintf("%s-%d", strings.ToLower(strings.ReplaceAll(t.name, " ", "")), b.projects)
	return &project{cluster: b.cluster, tool: t, kubeconfig: b.cluster.Kubeconfig, name: name, dir: filepath.Join(b.dir, name)}
}

// standardProject has n releases of the chart that `helm create` makes, in ten new namespaces.
func (b *bench) standardProject(t tool, n int) (*project, error) {
	p := b.emptyProject(t)
	for i := range n {
		p.releases = append(p.releases, release{
			name: fmt.Sprintf("app-%d", i), namespace: fmt.Sprintf("%s-%d", p.name, i%10), chart: "chart: ./app", revision: 1,
		})
	}
	if err := os.MkdirAll(p.dir, 0o700); err != nil {
		return nil, err
	}
	_, err := chartutil.Create("app", p.dir)
	return p, err
}

// installed returns a standard project that helmright has applied.
func (b *bench) installed(ctx context.Context, n int) (*project, error) {
	p, err := b.standardProject(b.helmright, n)
	if err == nil {
		_, err = p.apply(ctx, b.helmright.apply)
	}
	return p, err
}

func (p *project) write(files map[string]string) error {
	for name, content := range files {
		path := filepath.Join(p.dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// writeChart writes the release file, and the chart ./app with one template.
func (p *project) writeChart(releaseFile, template string) error {
	return p.write(map[string]string{
		"helmfile.yaml": releaseFile, "app/Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\n", "app/templates/objects.yaml": template,
	})
}

// change gives the first n releases a new value.
func (p *project) change(n int) {
	for i := range p.releases[:n] {
		p.releases[i].revision++
	}
}

// apply writes the release file, measures one run, and checks what it left in the cluster.
func (p *project) apply(ctx context.Context, args []string) (sample, error) {
	var file strings.Builder
	file.WriteString(p.header + "releases:\n")
	for _, r := range p.releases {
		fmt.Fprintf(&file, "  - {name: %s, namespace: %s, %s, values: [{replicaCount: %d, fullnameOverride: %[1]s}]}\n", r.name, r.namespace,
			r.chart, r.revision)
	}
	if err := p.write(map[string]string{"helmfile.yaml": file.String()}); err != nil {
		return sample{}, err
	}
	s, err := p.measure(ctx, args...)
	if err != nil {
		return s, err
	}
	return s, p.verify(ctx)
}

// verify fails unless each release is deployed at just the expected revision, with the wanted number of replicas.
func (p *project) verify(ctx context.Context) error {
	records, err := metadata.NewForConfig(p.cluster.Config)
	if err != nil {
		return err
	}
	type key struct{ namespace, name string }
	revisions, replicas, listed := map[key]string{}, map[key]int32{}, map[string]bool{}
	for _, r := range p.releases {
		if listed[r.namespace] {
			continue
		}
		listed[r.namespace] = true
		deployed, err := records.Resource(corev1.SchemeGroupVersion.WithResource("secrets")).Namespace(r.namespace).
			List(ctx, metav1.ListOptions{LabelSelector: "owner=helm,status=deployed"})
		if err != nil {
			return err
		}
		for _, record := range deployed.Items {
			revisions[key{r.namespace, record.Labels["name"]}] += "v" + record.Labels["version"]
		}
		deployments, err := p.cluster.Client.AppsV1().Deployments(r.namespace).List(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		for _, deployment := range deployments.Items {
			replicas[key{r.namespace, deployment.Name}] = *deployment.Spec.Replicas
		}
	}
	for _, r := range p.releases {
		if k := (key{r.namespace, r.name}); revisions[k] != fmt.Sprint("v", r.revision) || int(replicas[k]) != r.revision {
			return fmt.Errorf("%s left %s deployed at %q with %d replicas; both should be %d", p.tool.name, r.name, revisions[k], replicas[k],
				r.revision)
		}
	}
	return nil
}
