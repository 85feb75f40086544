package cli_test

import (
	"encoding/base64"
	"fmt"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
	"github.com/helmright/helmright/pkg/internal/dev/testrepo"
)

func configMaps(t *testing.T, namespace string) map[string]map[string]string {
	t.Helper()
	list, err := testcluster.Get(t).Client.CoreV1().ConfigMaps(namespace).List(t.Context(), metav1.ListOptions{})
	check(t, err)
	data := map[string]map[string]string{}
	for _, item := range list.Items {
		data[item.Name] = item.Data
	}
	return data
}

func TestApplyNeedsNoOtherProgram(t *testing.T) {
	m, cluster := newMachine(t), testcluster.Get(t)
	namespace, login := cluster.Namespace(t), testrepo.Options{TLS: true, Username: "ci", Password: "open-sesame"}
	site := testrepo.NewRepository(t, login, testrepo.Chart("app", "1.0.0"), testrepo.Chart("app", "1.1.0"))
	registry := testrepo.NewRegistry(t, login, testrepo.Chart("app", "2.0.0"))
	m.setenv("KUBECONFIG="+cluster.Kubeconfig, "SHOP_USERNAME=ci", "SHOP_PASSWORD=open-sesame")
	m.writeChart("app", testrepo.Chart("app", "3.0.0").With("templates/seen.yaml",
		`{apiVersion: v1, kind: ConfigMap, metadata: {name: seen}, data: {
  namespace: {{ (lookup "v1" "Namespace" "" "kube-system").metadata.name }},
  leases: "{{ .Capabilities.APIVersions.Has "coordination.k8s.io/v1/Lease" }}"}}`))
	m.write(testrepo.Files{
		"secrets.yaml": m.encrypt("secrets.yaml", "greeting: from-sops-5f2a\n"),
		"password.txt": "open-sesame",
		"helmfile.yaml": fmt.Sprintf(`
repositories:
  - {name: shop, url: %q, caFile: %q}
  - {name: registry, url: %q, oci: true, caFile: %q, username: ci, password: "ref+file://password.txt"}
releases:
  - {name: repository, chart: shop/app, version: ^1}
  - {name: registry, chart: registry/app, version: 2.0.0}
  - name: patched
    chart: ./app
    secrets: [secrets.yaml]
    strategicMergePatches: [{apiVersion: v1, kind: ConfigMap, metadata: {name: patched-app}, data: {patched: "yes"}}]
`, site.URL, site.CAFile, registry.Host()+"/charts", registry.CAFile),
	})

	o := m.run(0, "-n", namespace, "apply", "--debug")
	want := map[string]map[string]string{
		"repository-app": {"version": "1.1.0", "greeting": "hello"},
		"registry-app":   {"version": "2.0.0", "greeting": "hello"},
		"patched-app":    {"version": "3.0.0", "greeting": "from-sops-5f2a", "patched": "yes"},
		"seen":           {"namespace": "kube-system", "leases": "true"},
	}
	if diff := cmp.Diff(want, configMaps(t, namespace)); diff != "" {
		t.Error(diff)
	}
	wantNoText(t, o.stdout+o.stderr+m.homeContent(), "from-sops-5f2a", "open-sesame",
		base64.StdEncoding.EncodeToString([]byte("ci:open-sesame")))
	m.run(0, "-n", namespace, "apply", "--detailed-exitcode")
}

func TestTenProcessesShareAnEmptyCache(t *testing.T) {
	m, cluster := newMachine(t), testcluster.Get(t)
	site := testrepo.NewRepository(t, testrepo.Options{}, testrepo.Chart("app", "1.0.0"))
	registry := testrepo.NewRegistry(t, testrepo.Options{}, testrepo.Chart("app", "2.0.0"))
	m.setenv("KUBECONFIG=" + cluster.Kubeconfig)
	m.write(testrepo.Files{"helmfile.yaml": fmt.Sprintf(`
repositories: [{name: shop, url: %q}]
releases:
  - {name: repository, chart: shop/app}
  - {name: registry, chart: "oci://%s/charts/app", plainHttp: true}
`, site.URL, registry.Host())})

	outcomes, prefix := make([]outcome, 10), cluster.Namespace(t)
	var group sync.WaitGroup
	for i := range outcomes {
		group.Go(func() { outcomes[i] = m.try("-n", fmt.Sprint(prefix, i), "apply") })
	}
	group.Wait()
	for i, o := range outcomes {
		if installed := configMaps(t, fmt.Sprint(prefix, i)); o.code != 0 || len(installed) != 2 {
			t.Errorf("process %d exits %d and installs %v:\n%s", i, o.code, installed, o.stderr)
		}
	}
	wantNoText(t, m.homeContent(), ".draft")
	site.Close()
	registry.Close()
	m.run(0, "-n", prefix+"0", "diff", "--skip-refresh", "--detailed-exitcode")
}
