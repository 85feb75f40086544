package command_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"helm.sh/helm/v3/pkg/storage"
	"helm.sh/helm/v3/pkg/storage/driver"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"

	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

var apiGroups = map[string]string{
	"deployments": "apps", "statefulsets": "apps", "jobs": "batch", "leases": "coordination.k8s.io", "horizontalpodautoscalers": "autoscaling",
	"customresourcedefinitions": "apiextensions.k8s.io", "roles": "rbac.authorization.k8s.io", "rolebindings": "rbac.authorization.k8s.io",
}

func (w *world) api(resource string) dynamic.ResourceInterface {
	group := apiGroups[resource]
	if resource == "widgets" {
		group = w.ns + ".example.test"
	}
	client := w.cluster.Dynamic.Resource(schema.GroupVersionResource{Group: group, Version: "v1", Resource: resource})
	if resource == "namespaces" || resource == "customresourcedefinitions" {
		return client
	}
	return client.Namespace(w.ns)
}

// get returns nil for an object that is missing or being deleted.
func (w *world) get(resource, name string) *unstructured.Unstructured {
	w.Helper()
	object, err := w.api(resource).Get(w.Context(), name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) || err == nil && object.GetDeletionTimestamp() != nil {
		return nil
	}
	w.must(err)
	return object
}

func (w *world) exists(resource, name string, want bool) {
	w.Helper()
	w.equal(fmt.Sprintf("whether %s/%s exists", resource, name), w.get(resource, name) != nil, want)
}

// field reads a dotted path of an object as JSON.
func (w *world) field(resource, name, path string) string {
	w.Helper()
	w.exists(resource, name, true)
	value, _, err := unstructured.NestedFieldNoCopy(w.get(resource, name).Object, strings.Split(path, ".")...)
	w.must(err)
	text, err := json.Marshal(value)
	w.must(err)
	return string(text)
}

func (w *world) greeting(name string) string {
	w.Helper()
	return strings.Trim(w.field("configmaps", name, "data.greeting"), `"`)
}

func (w *world) create(resource, document string) *unstructured.Unstructured {
	w.Helper()
	object := &unstructured.Unstructured{}
	w.must(yaml.Unmarshal([]byte(strings.ReplaceAll(document, "NS", w.ns)), object))
	made, err := w.api(resource).Create(w.Context(), object, metav1.CreateOptions{})
	w.must(err)
	return made
}

func (w *world) createNamespace() {
	w.create("namespaces", "{apiVersion: v1, kind: Namespace, metadata: {name: NS}}")
}

func (w *world) patch(resource, name, document string, subresources ...string) {
	w.Helper()
	patch, err := yaml.YAMLToJSON([]byte(document))
	w.must(err)
	_, err = w.api(resource).Patch(w.Context(), name, types.MergePatchType, patch, metav1.PatchOptions{}, subresources...)
	w.must(err)
}

func (w *world) remove(resource, name string) {
	w.Helper()
	w.must(w.api(resource).Delete(w.Context(), name, metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}))
}

// helmStorage reads records with Helm's own driver, so every look at a history also shows that Helm can read it.
func (w *world) helmStorage() *storage.Storage {
	return storage.Init(driver.NewSecrets(w.cluster.Client.CoreV1().Secrets(w.ns)))
}

// history lists a release's statuses, oldest first.
func (w *world) history(name string) string {
	w.Helper()
	records, _ := w.helmStorage().History(name) // having none is an error to Helm
	statuses := make([]string, len(records))
	for i, record := range records {
		w.equal("the status label", record.Labels["status"], record.Info.Status.String())
		statuses[i] = fmt.Sprintf("%04d%s", record.Version, record.Info.Status)
	}
	slices.Sort(statuses)
	for i := range statuses {
		statuses[i] = statuses[i][4:]
	}
	return strings.Join(statuses, " ")
}

func (w *world) isDeployed(name string) {
	w.Helper()
	if history := w.history(name); strings.Count(history, "deployed") != 1 || !strings.HasSuffix(history, "deployed") ||
		strings.Contains(history, "pending") {
		w.Fatalf("the history of %s is %q", name, history)
	}
}

func recordName(revision int) string { return fmt.Sprintf("sh.helm.release.v1.web.v%d", revision) }

// payload decodes a revision of "web" without Helm's types.
func (w *world) payload(revision int) (fields map[string]any) {
	w.Helper()
	secret, err := w.cluster.Client.CoreV1().Secrets(w.ns).Get(w.Context(), recordName(revision), metav1.GetOptions{})
	w.must(err)
	reader, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(secret.Data["release"])))
	w.must(err)
	w.must(json.NewDecoder(reader).Decode(&fields))
	return fields
}

// rewrite changes a revision of "web" as plain Helm would have left it, without a holder.
func (w *world) rewrite(revision int, status string, age time.Duration, edits ...func(fields map[string]any)) {
	w.Helper()
	fields := w.payload(revision)
	info, _ := fields["info"].(map[string]any)
	info["status"], info["last_deployed"] = status, time.Now().Add(-age)
	hooks, _ := fields["hooks"].([]any)
	for _, hook := range hooks {
		w.must(unstructured.SetNestedField(hook.(map[string]any), "", "last_run", "started_at"))
	}
	for _, edit := range edits {
		edit(fields)
	}
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	w.must(json.NewEncoder(writer).Encode(fields))
	w.must(writer.Close())
	data := base64.StdEncoding.EncodeToString([]byte(base64.StdEncoding.EncodeToString(packed.Bytes())))
	w.patch("secrets", recordName(revision), fmt.Sprintf("{metadata: {labels: {status: %s, helmright/holder: null}}, data: {release: %s}}", status, data))
}

func (w *world) awaitJob() {
	testcluster.Eventually(w, "a hook Job", func() bool { return len(w.jobs.Open()) > 0 })
}

func (w *world) finishedJobs() string {
	var names []string
	for _, job := range w.jobs.Finished() {
		names = append(names, job.Name+":"+string(job.Outcome))
	}
	return strings.Join(names, " ")
}

// isWrite leaves out dry runs, and the renewals of a Lease, whose number depends on the machine's speed.
func isWrite(r *http.Request) bool {
	if r.Method == http.MethodPut && strings.Contains(r.URL.Path, "/leases/") {
		return false
	}

	return r.Method != http.MethodGet && r.URL.Query().Get("dryRun") == ""
}

// refuse answers in the API server's place.
func refuse(w http.ResponseWriter, code int) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	fmt.Fprintf(w, `{"kind":"Status","apiVersion":"v1","status":"Failure","message":"refused by the test","code":%d}`, code)
}

// traffic is the requests that went through a proxy.
type traffic struct {
	mu            sync.Mutex
	reads, writes []string
}

// watched returns the world as seen through a proxy that notes each request.
func (w *world) watched() (*world, *traffic) {
	seen := &traffic{}
	return w.through(w.cluster.Proxy(w, func(response http.ResponseWriter, r *http.Request, next http.Handler) {
		seen.mu.Lock()
		if isWrite(r) {
			seen.writes = append(seen.writes, r.Method+" "+r.URL.Path)
		} else {
			seen.reads = append(seen.reads, r.URL.Path)
		}
		seen.mu.Unlock()
		next.ServeHTTP(response, r)
	})), seen
}

// runWithoutWrites is run for a command that must change nothing.
func (w *world) runWithoutWrites(code int, args ...string) *process {
	w.Helper()
	watched, seen := w.watched()
	p := watched.run(code, args...)
	w.equal("the writes", seen.writes, []string(nil))
	return p
}

// tenant returns the world as seen by a user who has only these rules, in its namespace. They must allow listing Secrets.
func (w *world) tenant(rules string) *world {
	w.Helper()
	w.create("roles", "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: r}, rules: ["+rules+"]}")
	w.create("rolebindings", `{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: r},
  subjects: [{kind: User, name: NS}], roleRef: {kind: Role, name: r}}`)
	tenant := w.through(w.cluster.User(w, w.ns))
	testcluster.Eventually(w, "the rights", func() bool {
		p := tenant.start("status")
		p.wait()
		return p.code == 0
	})
	return tenant
}
