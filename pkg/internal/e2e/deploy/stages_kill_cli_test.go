package deploy_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
	"github.com/helmright/helmright/pkg/internal/dev/testnode"
)

// pausingFile has hooks that pause for as long as there is a file pause-ENVIRONMENT-EVENT, and say so in paused-ENVIRONMENT-EVENT.
const pausingFile = `environments: {staging: {kubeContext: staging}, production: {kubeContext: production}}
---
releases:
  - name: web
    namespace: NS
    chart: ./app
    hooks:
{{- range list "preapply" "postsync" }}
{{- $at := printf "%s-%s" $.Environment.Name . }}
      - {events: [{{ . }}], command: sh, args: [-c, "while [ -e pause-{{ $at }} ]; do touch paused-{{ $at }}; sleep 0.1; done"]}
{{- end }}
`

// One rollout is killed before each stage, in each check, and in the last moment of each stage.
func TestKilledRolloutWritesNoStageEarlyAndIsFinished(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the hooks are shell commands")
	}
	staging := clitest.NewLive(t).WithEnv()
	second, err := testcluster.StartLive()
	staging.Must(err)
	t.Cleanup(func() { staging.Must(second.Stop()) })
	staging.Kubeconfig = testcluster.Contexts{"staging": staging.Cluster, "production": second}.Direct(t)
	production := *staging
	production.Cluster = second

	staging.Chart(clitest.Workload("Deployment", "web", testnode.Ready, ""),
		strings.Replace(clitest.HookJob("test"), "migrate:1", testnode.Slow(2).Image(), 1))
	file := staging.Write("helmfile.yaml.gotmpl", pausingFile)
	for _, pause := range []string{"staging-preapply", "staging-postsync", "production-preapply", "production-postsync"} {
		staging.Write("pause-"+pause, "")
	}
	apply := []string{"-f", file, "-e", "staging,production", "apply", "--test", "--soak", "2s"}

	for _, stage := range []struct {
		name string
		*clitest.Env
	}{{"staging", staging}, {"production", &production}} {
		paused := func(event string) bool {
			_, err := os.Stat(filepath.Join(stage.Dir, "paused-"+stage.name+"-"+event))
			return err == nil
		}
		for _, point := range []string{"preapply", "running hook Job web-test", "soaking", "postsync"} {
			run := staging.Start(apply...)
			testcluster.Eventually(t, stage.name+": "+point, func() bool {
				// On a busy machine a check may be over before it is seen.
				inCheck := strings.Contains(run.Text(), stage.name+"] "+stage.Namespace+"/web: "+point)
				return inCheck || paused(point) || paused("postsync") || !run.Running()
			})
			stage.Equal("whether it ran until "+point+":\n"+run.Text(), run.Running(), true)
			run.Kill().Wait()
			if paused(point) {
				stage.Must(os.Remove(filepath.Join(stage.Dir, "pause-"+stage.name+"-"+point)))
			}
			if stage.Get("leases", "helmright.web") != nil {
				stage.Patch("leases", "helmright.web", "spec: {leaseDurationSeconds: 1}")
			}
			production.Exists("namespaces", stage.Namespace, stage.name == "production" && point != "preapply")
			if point != "preapply" {
				stage.Run(1, "-f", file, "-e", stage.name, "status", "--check").Says("has not passed its checks")
			}
		}
	}
	staging.Run(0, apply...).Says("verify")
	staging.Equal("histories", staging.History("web")+", "+production.History("web"), "deployed, deployed")
	staging.Run(0, append(apply, "--detailed-exitcode")...)
}
