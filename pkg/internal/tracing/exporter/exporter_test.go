package exporter_test

import (
	"bytes"
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	collectorv1 "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	tracev1 "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/helmright/helmright/pkg/internal/command"
	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
	"github.com/helmright/helmright/pkg/internal/dev/testrepo"
	"github.com/helmright/helmright/pkg/internal/tracing/exporter"
)

func TestMain(m *testing.M) { os.Exit(testcluster.Main(m)) }

const password = "correct-horse-battery"

// collector receives OTLP over HTTP.
type collector struct {
	mu       sync.Mutex
	received []byte
	spans    map[string]*tracev1.Span
	refuses  bool
}

func (c *collector) ServeHTTP(response http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	body, _ := io.ReadAll(r.Body)
	var request collectorv1.ExportTraceServiceRequest
	if c.refuses || proto.Unmarshal(body, &request) != nil {
		response.WriteHeader(http.StatusBadRequest)
		return
	}
	c.received = append(c.received, body...)
	for _, resource := range request.GetResourceSpans() {
		for _, scope := range resource.GetScopeSpans() {
			for _, span := range scope.GetSpans() {
				c.spans[string(span.GetSpanId())] = span
			}
		}
	}
}

// paths names each span after those above it, and marks the ones that have failed.
func (c *collector) paths() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	var paths []string
	for _, span := range c.spans {
		path := span.GetName()
		if span.GetStatus().GetCode() == tracev1.Status_STATUS_CODE_ERROR {
			path += " (failed)"
		}
		for up := c.spans[string(span.GetParentSpanId())]; up != nil; up = c.spans[string(up.GetParentSpanId())] {
			path = up.GetName() + " > " + path
		}
		paths = append(paths, path)
	}
	return paths
}

// newProject enters a project whose hook has a Secret's value in its name, and whose wait fails.
func newProject(t *testing.T, namespace string, refuses bool) *collector {
	c := &collector{spans: map[string]*tracev1.Span{}, refuses: refuses}
	server := httptest.NewServer(c)
	t.Cleanup(server.Close)
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "OTEL_") || strings.HasPrefix(name, "HELM") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", server.URL)
	t.Setenv("KUBECONFIG", os.DevNull)
	dir := t.TempDir()
	t.Setenv("HELMRIGHT_CACHE_HOME", filepath.Join(dir, "cache"))
	t.Chdir(dir)
	testrepo.Files{
		"app/Chart.yaml":            "{apiVersion: v2, name: app, version: 1.0.0}",
		"app/templates/secret.yaml": "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: " + password + "}}",
		"app/templates/hook.yaml":   "{apiVersion: v1, kind: ConfigMap, metadata: {name: seed, annotations: {helm.sh/hook: pre-install}}}",
		"helmfile.yaml": `releases: [{name: web, namespace: ` + namespace + `, chart: ./app, timeout: 1,
  waitFor: [{kind: Secret, name: never, for: create}], hooks: [{name: use ` + password + `, events: [presync], command: "true"}]}]`,
	}.Write(t, dir)
	return c
}

func run(t *testing.T, want int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs bytes.Buffer
	streams := command.Streams{In: strings.NewReader(""), Out: &out, Err: &errs}
	if code := command.Run(t.Context(), args, streams, command.Backends{ExportTrace: exporter.Export}); code != want {
		t.Fatalf("%v exits %d:\n%s%s", args, code, &out, &errs)
	}
	return out.String(), errs.String()
}

func TestCollectorReceivesTheSpansOfARun(t *testing.T) {
	cluster := testcluster.Get(t)
	namespace := cluster.Namespace(t)
	c := newProject(t, namespace, false)
	const callersTrace = "0af7651916cd43dd8448eb211c80319c"
	t.Setenv("TRACEPARENT", "00-"+callersTrace+"-b7ad6b7169203331-01")
	t.Setenv("HELMFILE_OTEL_TRACING", "true")
	run(t, 1, "apply", "--kubeconfig", cluster.Kubeconfig, "--show-secrets")

	release := "helmright apply > release " + namespace + "/web"
	got := c.paths()
	for _, want := range []string{
		"helmright apply (failed)", "helmright apply > file helmfile.yaml", "helmright apply > plan " + namespace + "/web",
		release + " (failed)", release + " > hook presync use ***", release + " > hook pre-install ConfigMap seed",
		release + " > wait web (failed)",
	} {
		if !slices.Contains(got, want) {
			t.Errorf("no span %q among:\n%s", want, strings.Join(got, "\n"))
		}
	}
	for _, span := range c.spans {
		if hex.EncodeToString(span.GetTraceId()) != callersTrace {
			t.Errorf("the span %s is not in the caller's trace", span.GetName())
		}
	}
	if bytes.Contains(c.received, []byte(password)) {
		t.Error("the collector has received the password")
	}
}

func TestNothingIsSentUnlessAsked(t *testing.T) {
	c := newProject(t, "shop", false)
	run(t, 0, "list")
	t.Setenv("HELMFILE_OTEL_TRACING", "true")
	run(t, 0, "list", "--otel-tracing=false")
	t.Setenv("OTEL_SDK_DISABLED", "true")
	run(t, 0, "list")
	if got := c.paths(); len(got) > 0 {
		t.Errorf("got %v", got)
	}
}

func TestConsoleExporterLeavesStandardOutputAlone(t *testing.T) {
	newProject(t, "shop", false)
	t.Setenv("OTEL_TRACES_EXPORTER", "console")
	stdout, stderr := run(t, 0, "template", "--otel-tracing")
	if strings.Contains(stdout, "TraceID") || !strings.Contains(stderr, `"release shop/web"`) {
		t.Errorf("standard output:\n%s\nstandard error:\n%s", stdout, stderr)
	}
}

func TestFailedExportIsOnlyAWarning(t *testing.T) {
	newProject(t, "shop", true)
	for _, name := range []string{"otlp", "unheard-of"} {
		t.Setenv("OTEL_TRACES_EXPORTER", name)
		if _, stderr := run(t, 0, "list", "--otel-tracing"); !strings.Contains(stderr, "The trace was not exported") {
			t.Errorf("%s: got %q", name, stderr)
		}
	}
}
