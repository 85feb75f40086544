package deploy_test

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
	"github.com/helmright/helmright/pkg/report"
)

const storedV1 = "testdata/stored/v1/"

func TestFormatsOfVersion1Open(t *testing.T) {
	t.Parallel()
	// The fixtures name their namespaces, so they get a cluster that no other test or repetition has used.
	cluster, err := testcluster.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := cluster.Stop(); err != nil {
			t.Error(err)
		}
	})
	for folder, check := range map[string]func(*clitest.Env){
		"releases":   checkStoredReleases,
		"charts":     checkStoredLockFileAndCache,
		"plan-plain": func(e *clitest.Env) { checkStoredPlan(e, "plain") },
		"plan-encrypted": func(e *clitest.Env) {
			checkStoredPlan(e, "encrypted", "--identity", clitest.RepoPath(storedV1+"test-key.txt"))
		},
	} {
		t.Run(folder, func(t *testing.T) {
			t.Parallel()
			e := clitest.NewOn(t, cluster)
			e.Must(os.CopyFS(e.Dir, os.DirFS(clitest.RepoPath(storedV1+folder))))
			check(e.WithEnv()) // The owner labels hold paths that count from the working directory.
		})
	}
}

// restoreObjects creates the fixture's objects, and moves e to their namespace. It returns the new UIDs by the stored ones.
func restoreObjects(e *clitest.Env) map[string]string {
	content, err := os.ReadFile(filepath.Join(e.Dir, "objects.json"))
	e.Must(err)
	var list unstructured.UnstructuredList
	e.Must(list.UnmarshalJSON(content))
	e.Namespace = list.Items[0].GetName()
	e.Jobs = e.Cluster.Jobs(e, e.Namespace)
	uids := map[string]string{}
	for _, object := range list.Items {
		made, err := e.API(strings.ToLower(object.GetKind())+"s").Create(e.Context(), &object, metav1.CreateOptions{})
		e.Must(err)
		uids[string(object.GetUID())] = string(made.GetUID())
	}
	return uids
}

// withStoredUIDs shows the cluster with the UIDs that a plan remembers, because a server lets nobody choose them.
// All UIDs have one length, so replacing them breaks no encoding.
func withStoredUIDs(e *clitest.Env, uids map[string]string) *clitest.Env {
	var inward, outward []string
	for stored, live := range uids {
		inward, outward = append(inward, stored, live), append(outward, live, stored)
	}
	toLive, toStored := strings.NewReplacer(inward...), strings.NewReplacer(outward...)
	return e.Through(e.Cluster.Proxy(e, func(response http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.URL.Query().Has("watch") {
			next.ServeHTTP(response, r)
			return
		}
		body, _ := io.ReadAll(r.Body) // The server refuses a body that was cut short.
		r.Body = io.NopCloser(strings.NewReader(toLive.Replace(string(body))))
		r.Header.Del("Accept-Encoding")
		answer := httptest.NewRecorder()
		next.ServeHTTP(answer, r)
		maps.Copy(response.Header(), answer.Header())
		response.WriteHeader(answer.Code)
		fmt.Fprint(response, toStored.Replace(answer.Body.String()))
	}))
}

func checkStoredReleases(e *clitest.Env) {
	restoreObjects(e)
	checkStoredReport(e)
	e.Run(0, "status").Says("restoring a backup")

	// Only the holder label lets the pending revision be recovered within this grace.
	p := e.Run(0, "apply", "--owner", "team", "--prune", "--pending-grace", "876000h", "--deadline", "2m", "--report", "json")
	p.Says("ci-runner", "https://ci.example.test/jobs/7").NeverSays("former-secret")
	e.Equal("results", p.Results(), map[string]string{
		"deployed": "upgrade succeeded", "failed": "recover succeeded", "pending": "recover succeeded",
		"first": "recover succeeded", "suspended": "none suspended", "dropped": "uninstall succeeded",
	})
	for _, name := range []string{"deployed", "failed", "pending", "first"} {
		e.IsDeployed(name)
		e.Exists("configmaps", name+"-extra", false)
	}
	e.Exists("configmaps", "first-installed", true)
	e.Exists("configmaps", "dropped", false)
	e.Exists("leases", "helmright.pending", false)
	e.Equal("the suspended release's greeting", e.Greeting("suspended"), "hello")

	// The namespace goes only if its label and the annotations of the hooks' objects are understood.
	e.Run(0, "resume", "--all")
	e.Remove("configmaps", "dropped-installed")
	destroy := e.Start("destroy")
	testcluster.Eventually(e, "the namespace's deletion", func() bool { return !destroy.Running() || e.Get("namespaces", e.Namespace) == nil })
	destroy.Signal().Wait() // Without controllers it would stay terminating.
	if e.Get("namespaces", e.Namespace) != nil {
		e.Fatalf("the namespace was kept:\n%s", destroy.Text())
	}
}

// checkStoredReport expects the public types to hold all of the stored report, and the same run to report the same today.
func checkStoredReport(e *clitest.Env) {
	read := func(text string) (document report.Report) {
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.DisallowUnknownFields()
		e.Must(decoder.Decode(&document))
		return document
	}
	facts := func(document report.Report) (lines []string) {
		for _, r := range document.Releases {
			lines = append(lines, fmt.Sprintln(document.SchemaVersion, r.Name, r.Namespace, r.Context, r.Chart, r.Version, r.VersionBefore,
				r.StatusBefore, r.StatusAfter, r.Revision, r.Action, r.Result, r.Changes, r.Diff != ""))
		}
		return lines
	}
	stored := read(e.RepoFile(storedV1 + "releases/report.json"))
	e.Equal("the stored report's releases", len(stored.Releases), 3)
	today := e.Run(0, "diff", "-l", "name=deployed", "-l", "name=failed", "-l", "name=first", "--report", "json")
	e.Equal("the report", facts(read(today.Stdout.String())), facts(stored))
}

func checkStoredPlan(e *clitest.Env, owner string, flags ...string) {
	uids := restoreObjects(e)
	uids[strings.TrimSpace(e.RepoFile(storedV1+"cluster-uid.txt"))] = string(e.Get("namespaces", "kube-system").GetUID())
	p := withStoredUIDs(e, uids).Run(0, append([]string{"apply", "--plan", "plan", "--report", "json"}, flags...)...)
	p.Says("presync of web", "postsync of web", "preuninstall of old").NeverSays("planned-secret")
	e.Equal("results", p.Results(), map[string]string{
		"web": "upgrade succeeded", "drifted": "upgrade succeeded", "new": "install succeeded",
		"old": "uninstall succeeded", "dropped": "uninstall succeeded",
	})
	e.Equal("greetings", []string{e.Greeting("web"), e.Greeting("drifted"), e.Greeting("new")}, []string{"planned-secret", "hello", "hello"})
	e.Equal("the removed releases' histories", e.History("old")+e.History("dropped"), "")
	e.Equal("the chart's hook", e.FinishedJobs(), "new-migrate:succeed")
	e.Equal("owner", e.Field("secrets", clitest.RecordName(2), "metadata.labels.helmright/owner"), `"`+owner+`"`)
	annex, _ := e.Payload(2)["helmright"].(map[string]any)
	e.Equal("the secret values", annex["secretValues"], []any{[]any{"greeting"}})
}

func checkStoredLockFileAndCache(e *clitest.Env) {
	proxy := httptest.NewServer(http.HandlerFunc(func(response http.ResponseWriter, r *http.Request) {
		e.Errorf("%s was not found in the cache", r.URL)
		http.NotFound(response, r)
	}))
	defer proxy.Close()
	e = e.WithEnv("HTTP_PROXY="+proxy.URL, "NO_PROXY=", "no_proxy=", "HELMRIGHT_CACHE_HOME="+filepath.Join(e.Dir, "cache"))
	e.Run(0, "template", "--skip-refresh").Says("web-1.0.0")
	e.Must(os.Remove(filepath.Join(e.Dir, "helmfile.lock")))
	e.Run(0, "template", "--skip-refresh").Says("web-1.1.0")
}
