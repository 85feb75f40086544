package clitest

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"helm.sh/helm/v3/pkg/storage"
	"helm.sh/helm/v3/pkg/storage/driver"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// HelmStorage reads records with Helm's own driver, so every look at a history also shows that Helm can read it.
func (e *Env) HelmStorage() *storage.Storage {
	return storage.Init(driver.NewSecrets(e.Cluster.Client.CoreV1().Secrets(e.Namespace)))
}

// History lists a release's statuses, oldest first.
func (e *Env) History(name string) string {
	e.Helper()
	records, _ := e.HelmStorage().History(name) // having none is an error to Helm
	statuses := make([]string, len(records))
	for i, record := range records {
		e.Equal("the status label", record.Labels["status"], record.Info.Status.String())
		statuses[i] = fmt.Sprintf("%04d%s", record.Version, record.Info.Status)
	}
	slices.Sort(statuses)
	for i := range statuses {
		statuses[i] = statuses[i][4:]
	}
	return strings.Join(statuses, " ")
}

// IsDeployed fails the test unless the last revision, and no other, is deployed, and none is pending.
func (e *Env) IsDeployed(name string) {
	e.Helper()
	if history := e.History(name); strings.Count(history, "deployed") != 1 || !strings.HasSuffix(history, "deployed") ||
		strings.Contains(history, "pending") {
		e.Fatalf("the history of %s is %q", name, history)
	}
}

// RecordName is the name of the record of a revision of "web".
func RecordName(revision int) string { return fmt.Sprintf("sh.helm.release.v1.web.v%d", revision) }

// Payload decodes a revision of "web" without Helm's types.
func (e *Env) Payload(revision int) (fields map[string]any) {
	e.Helper()
	secret, err := e.Cluster.Client.CoreV1().Secrets(e.Namespace).Get(e.Context(), RecordName(revision), metav1.GetOptions{})
	e.Must(err)
	reader, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(secret.Data["release"])))
	e.Must(err)
	e.Must(json.NewDecoder(reader).Decode(&fields))
	return fields
}

// Rewrite changes a revision of "web" as plain Helm would have left it, without a holder.
func (e *Env) Rewrite(revision int, status string, age time.Duration, edits ...func(fields map[string]any)) {
	e.Helper()
	fields := e.Payload(revision)
	info, _ := fields["info"].(map[string]any)
	info["status"], info["last_deployed"] = status, time.Now().Add(-age)
	hooks, _ := fields["hooks"].([]any)
	for _, hook := range hooks {
		e.Must(unstructured.SetNestedField(hook.(map[string]any), "", "last_run", "started_at"))
	}
	for _, edit := range edits {
		edit(fields)
	}
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	e.Must(json.NewEncoder(writer).Encode(fields))
	e.Must(writer.Close())
	data := base64.StdEncoding.EncodeToString([]byte(base64.StdEncoding.EncodeToString(packed.Bytes())))
	e.Patch("secrets", RecordName(revision),
		fmt.Sprintf("{metadata: {labels: {status: %s, helmright/holder: null}}, data: {release: %s}}", status, data))
}
