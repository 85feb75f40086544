package planfile

import (
	"os"
	"testing"

	"k8s.io/client-go/rest"

	"github.com/helmright/helmright/pkg/internal/deploy/plan"
	"github.com/helmright/helmright/pkg/internal/helm"
	"github.com/helmright/helmright/pkg/internal/kube"
	"github.com/helmright/helmright/pkg/report"
)

// FuzzDecode holds that a plan is refused or restored, whatever has become of its file. Restoring sends no request.
func FuzzDecode(f *testing.F) {
	sample, err := os.ReadFile("testdata/plan-v1.json")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(sample)
	f.Add(sample[:len(sample)/2])
	f.Add([]byte(ageIntro))
	for _, body := range []string{
		`"steps":[{"release":-1,"chart":-1,"action":"uninstall","changes":[{"change":"remove"}]}]`,
		`"files":[[0]],"releases":[{"id":{"name":"a"},"file":0}],"steps":[{"release":0,"chart":0,"action":"install"}],"charts":[null]`,
		`"steps":[{"release":-1,"chart":-1}],"objects":[{"before":[{"key":{"Name":"a"},"place":"manifest","text":"{"}]}]`,
	} {
		f.Add([]byte(`{"format":"helmright-plan","version":1,"plan":{` + body + `}}`))
	}
	client := &helm.Client{Cluster: &kube.Cluster{Config: &rest.Config{}}}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := decode(data, nil)
		if err != nil {
			return
		}
		planner := plan.Planner{Clusters: func(string) (plan.Cluster, error) { return client, nil }}
		restored, err := planner.Restore(file.Plan)
		if err != nil {
			return
		}
		for _, step := range restored.Steps {
			if step.Decision.Action == report.Install && step.Rendered == nil && !step.Provisional {
				t.Errorf("%s is to be installed from nothing, and would lose %v", step.Name, step.DataLoss())
			}
		}
	})
}
