package deploy_test

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"filippo.io/age"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
)

func TestSavedPlanIsAppliedWithoutItsFiles(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.Releases(clitest.Release("need", ""), clitest.Release("old", ""))
	e.Run(0, "apply")
	e.NamedChart("random", clitest.RandomToken,
		"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: numbers}\ndata: {all: '{{ .Values.set }} {{ .Values.file }}'}\n")
	e.Releases(clitest.Release("need", "values: [{greeting: new}]"), clitest.Release("old", "installed: false"),
		clitest.Release("web", "chart: ./random, needs: [need], values: [{file: 3000000}], set: [{name: set, value: 3000000}]"))
	path := filepath.Join(t.TempDir(), "plan")
	e.Must(os.WriteFile(path, nil, 0o644))
	shown := e.RunWithoutWrites(0, "diff", "--out", path)
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
		t.Fatalf("the plan's mode: %v, %v", info, err)
	}
	e.Must(os.RemoveAll(e.Dir))

	e.RunWithoutWrites(1, "apply", "--plan", path, "--set", "a=b").Says("--set cannot change a saved plan")
	e.Equal("results", e.Results(0, "apply", "--plan", path),
		map[string]string{"need": "upgrade succeeded", "old": "uninstall succeeded", "web": "install succeeded"})
	shown.Says(strings.Trim(e.Field("configmaps", "token", "data.token"), `"`))
	e.RunWithoutWrites(1, "apply", "--plan", path).Says("has moved from revision 1 (deployed) to revision 2 (deployed)")
}

func TestSavedPlanFailsAReleaseThatRendersDifferentlyWhenItRuns(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.NamedChart("copy", clitest.CopiesGreeting)
	state := func(greeting string) {
		values := "values: [{greeting: " + greeting + "}]"
		e.Releases(clitest.Release("need", values), clitest.Release("web", "chart: ./copy, needs: [need]"),
			clitest.Release("last", values+", needs: [web]"))
	}
	state("one")
	e.Run(0, "apply")
	state("two")
	path := filepath.Join(e.Dir, "plan")
	e.Run(0, "diff", "--out", path)
	e.Equal("results", e.Results(1, "apply", "--plan", path),
		map[string]string{"need": "upgrade succeeded", "web": "upgrade failed", "last": "upgrade blocked"})
	e.Equal("history", e.History("web"), "deployed")
}

func TestSavedPlanIsEncryptedAndBoundToItsCluster(t *testing.T) {
	e := clitest.New(t)
	e.Chart("apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {key: {{ .Values.key }}}\n", clitest.ConfigMap)
	e.Web("values: [{key: hunter2hunter2, greeting: hunter2hunter2}]")
	identity, err := age.GenerateX25519Identity()
	e.Must(err)
	key, path := filepath.Join(e.Dir, "key.txt"), filepath.Join(e.Dir, "plan")
	e.Must(os.WriteFile(key, []byte("# a comment\r\n"+identity.String()+"\r\n"), 0o600))
	e.Run(0, "diff", "--out", path, "--encrypt-to", identity.Recipient().String())
	if content, _ := os.ReadFile(path); strings.Contains(string(content), "hunter2") {
		t.Fatal("the plan holds the secret in the clear")
	}
	e.RunWithoutWrites(1, "apply", "--plan", path).Says("--identity")

	e.Through(e.Cluster.Proxy(t, func(response http.ResponseWriter, r *http.Request, next http.Handler) {
		if !strings.HasSuffix(r.URL.Path, "/kube-system") {
			next.ServeHTTP(response, r)
			return
		}
		response.Header().Set("Content-Type", "application/json")
		_, _ = response.Write([]byte(`{"apiVersion":"v1","kind":"Namespace","metadata":{"name":"kube-system","uid":"elsewhere"}}`))
	})).Run(1, "apply", "--plan", path, "--identity", key).Says("made for another cluster")
	e.Equal("history", e.History("web"), "")

	e.Run(0, "apply", "--plan", path, "--identity", key).Says("greeting").NeverSays("hunter2")
	e.Equal("greeting", e.Greeting("web"), "hunter2hunter2")
}

func TestBadPlanFilesAreRefused(t *testing.T) {
	e := clitest.New(t)
	for content, cause := range map[string]string{
		`{"format":"helmright-plan","vers`:                                         "not a saved plan",
		`{"format":"helmright-plan","version":3}`:                                  "format version 3",
		`{"format":"helmright-plan","version":1,"plan":{"steps":[{"release":4}]}}`: "damaged",
	} {
		e.RunWithoutWrites(1, "apply", "--plan", e.Write("plan", content)).Says(cause)
	}
}

// The file was saved when version 1 of the format was new, and must never be saved anew.
func TestPlanOfFormatVersion1Opens(t *testing.T) {
	e := clitest.New(t)
	content, err := os.ReadFile(clitest.RepoPath("pkg/internal/deploy/planfile/testdata/plan-v1.json"))
	e.Must(err)
	var uid string
	e.Must(json.Unmarshal([]byte(e.Field("namespaces", "kube-system", "metadata.uid")), &uid))
	path := e.Write("plan", strings.ReplaceAll(string(content), "CLUSTER_UID", uid))
	e.Equal("results", e.Results(0, "apply", "--plan", path), map[string]string{"need": "install succeeded", "web": "install succeeded"})
	e.Equal("greeting", e.Greeting("web"), "reviewed")
	e.Equal("mark", e.Field("secrets", clitest.RecordName(1), "metadata.labels.helmright/owner"), `"team"`)
}

func TestSavedPlanMindsSuspensions(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.Web("")
	before, during := filepath.Join(e.Dir, "before"), filepath.Join(e.Dir, "during")
	e.Run(0, "diff", "--out", before)
	e.Run(0, "suspend", "--all")
	e.Equal("results", e.Results(0, "apply", "--plan", before), map[string]string{"web": "none suspended"})
	e.Run(0, "diff", "--out", during)
	e.Run(0, "resume", "--all")
	e.RunWithoutWrites(1, "apply", "--plan", during).Says("its suspension has ended")
}
