package deploy_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
)

func TestDoctorMasksAndRefusesAModel(t *testing.T) {
	e := clitest.New(t)
	e.Chart("{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: s3cr3t-value}}")
	e.Web("")
	e.RunWithoutWrites(2, "doctor", "--show-secrets", "--diff-output", "diff", "--detailed-exitcode").Says("login").NeverSays("s3cr3t")
	e.Write("helmfile.yaml", "llm: {model: any}\nreleases:\n"+clitest.Release("web", ""))
	e.Run(0, "doctor")
	e.Run(1, "doctor", "--llm-api-key", "key")
}

func TestHelmfilesFlagsForTheDiff(t *testing.T) {
	e := clitest.New(t)
	e.Chart("{apiVersion: unknown.example.test/v1, kind: Widget, metadata: {name: w}}")
	e.Web("")
	e.Run(1, "diff")
	e.Run(2, "diff", "--skip-diff-validation-on-install", "--detailed-exitcode")
	e.Chart(plainConfigMap)
	e.Run(2, "apply", "--template-args=--dry-run=server", "--detailed-exitcode")
	e.Run(0, "diff", "--detailed-exitcode")
}

func TestHooksGetTheKubeconfigOfTheRun(t *testing.T) {
	e := clitest.New(t)
	e.Chart(plainConfigMap)
	e.Web(`hooks: [{events: [postsync], command: sh, args: [-c, "printf %s $KUBECONFIG >seen"]}]`)
	e.WithEnv("HELMFILE_DISABLE_HOOKS=true").RunWithoutWrites(1, "apply")
	e.Run(0, "apply", "--kubeconfig", e.Kubeconfig)
	seen, err := os.ReadFile(filepath.Join(e.Dir, "seen"))
	e.Must(err)
	e.Equal("KUBECONFIG", string(seen), e.Kubeconfig)
}
