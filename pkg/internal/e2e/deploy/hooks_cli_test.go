package deploy_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
)

func TestPresyncHookMayMakeTheNamespace(t *testing.T) {
	for name, create := range map[string]string{"alone": "false", "before createNamespace": "true"} {
		t.Run(name, func(t *testing.T) {
			e := clitest.New(t)
			e.Chart(clitest.ConfigMap)
			e.Web("createNamespace: " + create +
				`, hooks: [{events: [presync], command: sh, args: [-c, "echo ran >>log; until [ -e go ]; do sleep 0.1; done"]}]`)
			apply := e.Start("apply").Awaits("running the presync hook")
			e.CreateNamespace() // on the hook's behalf, and it fails if the namespace is there
			e.Write("go", "")
			apply.Exits(0)
			e.IsDeployed("web")
			log, err := os.ReadFile(filepath.Join(e.Dir, "log"))
			e.Must(err)
			e.Equal("runs of the hook", string(log), "ran\n")
		})
	}
}

func TestPostsyncHookThatASignalSkipsIsNamed(t *testing.T) {
	e := clitest.New(t)
	e.HangingApply("hooks: [{events: [postsync], command: 'true'}]").Signal().Exits(1).
		Says("its postsync hook did not run: stopped by SIGTERM")
}
