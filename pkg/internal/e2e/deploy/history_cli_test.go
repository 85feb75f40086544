package deploy_test

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/helmright/helmright/pkg/internal/deploy/query"
	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/internal/spec"
	"github.com/helmright/helmright/pkg/report"
)

// listing runs a command with --output json, holds the output against the command's schema, and decodes it.
func listing[Row any](e *clitest.Env, command string, args ...string) (rows []Row) {
	e.Helper()
	text := e.RunWithoutWrites(0, append([]string{command, "--output", "json"}, args...)...).Stdout.String()
	schema, err := jsonschema.NewCompiler().Compile(clitest.RepoPath("docs/" + command + ".schema.json"))
	e.Must(err)
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	e.Must(err)
	e.Must(schema.Validate(document))
	for _, row := range document.([]any) {
		for field := range row.(map[string]any) {
			if schema.Items2020.Properties[field] == nil {
				e.Errorf("the schema of %s lacks %s", command, field)
			}
		}
	}
	e.Must(json.Unmarshal([]byte(text), &rows))
	return rows
}

// runID runs a command that succeeds, and returns the ID in its report.
func runID(e *clitest.Env, args ...string) string {
	e.Helper()
	var document report.Report
	e.Must(json.Unmarshal([]byte(e.Run(0, append(args, "--report", "json")...).Stdout.String()), &document))
	return document.Run
}

// greet makes a revision of "web" for each greeting.
func greet(e *clitest.Env, greetings ...string) {
	e.Helper()
	for _, greeting := range greetings {
		e.Web("values: [{greeting: " + greeting + "}]")
		e.Run(0, "apply")
	}
}

func TestHistorySaysWhoDeployedWhatEvenAfterPlainHelm(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.Web("")
	commit := exec.CommandContext(t.Context(), "sh", "-ec",
		"git init -q; git add -A; git -c user.name=Test -c user.email=test@example.test commit -qm Add; git rev-parse HEAD")
	commit.Dir = e.Dir
	head, err := commit.Output()
	e.Must(err)
	ci := e.WithEnv("GITHUB_ACTOR=night-owl", "GITHUB_SERVER_URL=https://git.example.test", "GITHUB_REPOSITORY=shop/deploy",
		"GITHUB_RUN_ID=47")
	clean := spec.Provenance{
		Run: runID(ci, "apply"), User: "night-owl", Job: "https://git.example.test/shop/deploy/actions/runs/47",
		Commit: strings.TrimSpace(string(head)), Dirty: new(false),
	}
	e.Web("values: [{greeting: edited}]")
	dirty := clean
	dirty.Run, dirty.Dirty = runID(ci, "apply"), new(true)
	e.Helm(clitest.Helm3, "upgrade", "web", "./app").Exits(0)

	var got []spec.Provenance
	for _, row := range listing[query.HistoryRow](e, "history") {
		got = append(got, row.Provenance)
	}
	e.Equal("provenance", got, []spec.Provenance{{}, dirty, clean})
	e.Equal("rows", len(listing[query.HistoryRow](e, "history", "--max", "2")), 2)
	e.Run(0, "history").Says(dirty.Run, "night-owl", "commit "+clean.Commit[:7]+", dirty")
	e.Run(1, "history", "--output", "yaml").Says("table or json")
}

func TestHistoryTakesOneListAndShowsWhatIsLeftOfADamagedRecord(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.Releases(clitest.Release("web", ""), clitest.Release("other", ""))
	e.Run(0, "apply")
	e.Run(0, "sync")
	watched, seen := e.Recorded()
	watched.Run(0, "history")
	e.Equal("the reads", seen.Reads, []string{"/api/v1/namespaces/" + e.Namespace + "/secrets"})

	e.Patch("secrets", clitest.RecordName(1), "{data: {release: Z2FyYmFnZQ==}}")
	e.Run(1, "history").Says("cannot be decoded", "superseded", e.Namespace+"/other")
}

func TestHistoryMasksASecretInHelmsDescription(t *testing.T) {
	e := clitest.New(t)
	e.Chart("apiVersion: v1\nkind: Secret\nmetadata: {name: login}\nstringData: {password: tok-5f2a9c81}\n")
	e.Web("")
	e.Helm(clitest.Helm3, "install", "web", "./app", "--create-namespace", "--description", `Upgrade "web" failed: cannot patch tok-5f2a9c81`).
		Exits(0)
	e.Run(0, "history").Says("cannot patch").NeverSays("tok-5f2a9c81")
}

func TestFromClusterNeedsNoFile(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.NamedChart("legacy", clitest.ConfigMap)
	greet(e, "good", "regretted")
	e.Helm(clitest.Helm3, "install", "manual", "./legacy").Exits(0)
	here := func(args ...string) []string {
		return slices.Concat(args, []string{"--from-cluster", "-n", e.Namespace})
	}

	var got []string
	for _, row := range listing[query.HistoryRow](e, "history", "--from-cluster", "-l", "namespace="+e.Namespace) {
		got = append(got, fmt.Sprint(row.Name, row.Revision))
	}
	e.Equal("revisions", got, []string{"manual1", "web2", "web1"})
	e.Run(0, here("history", "-l", "chart=legacy")...).Says("manual").NeverSays("/web")
	e.Run(0, here("rollback", "-l", "name=web")...)
	e.Run(0, here("suspend", "-l", "name=web", "--reason", "paged")...)
	e.Run(0, "apply").Says("paged")
	e.Equal("greeting", e.Greeting("web"), "good")
	e.Run(0, here("resume", "--all")...)
	e.Run(2, "apply", "--detailed-exitcode")

	e.RunWithoutWrites(3, here("history", "-l", "name=typo")...).Says("status --from-cluster -n " + e.Namespace)
	e.RunWithoutWrites(1, here("history", "-l", "tier=db")...).Says("name, namespace or chart")
	e.RunWithoutWrites(1, here("history", "-e", "production")...).Says("--environment")
	e.RunWithoutWrites(1, "rollback", "--from-cluster", "--all").Says("-n")
	e.RunWithoutWrites(1, "rollback", "--from-cluster", "--before", "last").Says("-n")
}
