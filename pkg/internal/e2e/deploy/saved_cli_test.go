package deploy_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
)

const plainConfigMap = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\n"

func TestDryRunIsRefusedWhenAPlanIsSaved(t *testing.T) {
	e := clitest.New(t)
	e.Chart(plainConfigMap)
	plan := filepath.Join(e.Dir, "saved.plan")
	withDryRunIn := func(key string) {
		e.Write("helmfile.yaml", "helmDefaults: {"+key+": [--dry-run]}\nreleases:\n"+clitest.Release("web", ""))
	}
	for _, key := range []string{"syncArgs", "args"} {
		withDryRunIn(key)
		e.Run(0, "diff")
		e.Run(1, "diff", "--out", plan).Says("--dry-run", key)
	}
	withDryRunIn("diffArgs")
	e.Run(1, "diff", "--out", plan, "--sync-args=--dry-run").Says("--dry-run")
	if _, err := os.Stat(plan); err == nil {
		t.Fatal("a refused plan was saved")
	}
	e.Run(0, "diff", "--out", plan)
	e.Run(0, "apply", "--plan", plan)
	e.IsDeployed("web")
}

func TestSavedHooksSeeTheCommandThatFiresThem(t *testing.T) {
	e := clitest.New(t)
	e.Chart(plainConfigMap)
	e.Web(`hooks: [{events: [prepare, preapply, presync, postsync, cleanup],
      command: sh, args: [-c, "echo {{ .Event.Name }} {{ .HelmfileCommand }} >>log"]}]`)
	plan := filepath.Join(e.Dir, "saved.plan")
	e.Run(0, "diff", "--out", plan)
	e.Run(0, "apply", "--plan", plan)
	log, err := os.ReadFile(filepath.Join(e.Dir, "log"))
	e.Must(err)
	e.Equal("hooks", string(log), "prepare diff\ncleanup diff\npreapply apply\npresync sync\npostsync sync\n")
}
