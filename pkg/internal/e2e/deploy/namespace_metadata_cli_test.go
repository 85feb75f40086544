package deploy_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
)

const meshEnabled = "namespaceMetadata: {labels: {mesh: enabled}, annotations: {team: shop}}"

func TestNamespaceMetadataComesBeforeTheFirstHook(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap, clitest.HookJob("pre-install"))
	e.Web(meshEnabled)
	e.RunWithoutWrites(0, "diff", "--preflight").Says("mesh: enabled")
	watched, seen := e.Recorded()
	watched.Run(0, "apply")
	patched := slices.Index(seen.Writes, "PATCH /api/v1/namespaces/"+e.Namespace)
	hooked := slices.IndexFunc(seen.Writes, func(write string) bool { return strings.Contains(write, "/jobs") })
	if patched < 0 || hooked < patched {
		t.Errorf("the writes were %q", seen.Writes)
	}
	e.Equal("annotation", e.Field("namespaces", e.Namespace, "metadata.annotations.team"), `"shop"`)
	e.RunWithoutWrites(0, "apply", "--detailed-exitcode")
}

func TestMissingNamespaceMetadataIsAChangeWithoutARevision(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.Web(meshEnabled)
	e.Run(0, "apply")
	e.Patch("namespaces", e.Namespace, "{metadata: {labels: {billing: theirs}}}")
	e.Run(0, "diff", "--detailed-exitcode")

	saved := filepath.Join(e.Dir, "saved.plan")
	for _, repair := range [][]string{{"apply"}, {"apply", "--plan", saved}, {"apply", "--owner", "shop"}} {
		e.Patch("namespaces", e.Namespace, "{metadata: {labels: {mesh: null}}}")
		e.RunWithoutWrites(2, "diff", "--detailed-exitcode", "--out", saved).Says("mesh: enabled").NeverSays("theirs")
		e.StartWithInput("n\n", "apply", "-i").Exits(1).Says("label the namespace of")
		e.Run(2, append(repair, "--detailed-exitcode")...).Says("namespace metadata changed")
		e.Equal("ours", e.Field("namespaces", e.Namespace, "metadata.labels.mesh"), `"enabled"`)
	}
	e.Equal("theirs", e.Field("namespaces", e.Namespace, "metadata.labels.billing"), `"theirs"`)
	e.Equal("history", e.History("web"), "deployed")

	e.Patch("namespaces", e.Namespace, "{metadata: {labels: {mesh: null}}}")
	e.Run(0, "suspend", "--all")
	e.RunWithoutWrites(0, "apply", "--detailed-exitcode")
}

func TestReleasesMustAgreeOnNamespaceMetadata(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap)
	e.Releases(clitest.Release("orders", meshEnabled), clitest.Release("billing", "namespaceMetadata: {labels: {mesh: disabled}}"))
	e.RunWithoutWrites(1, "apply").Says("orders", "billing", "label mesh", "helmfile.yaml:2", "helmfile.yaml:3")
	e.RunWithoutWrites(1, "apply", "-l", "name=orders").Says("billing")

	e.Releases(clitest.Release("orders", meshEnabled), clitest.Release("billing", "namespaceMetadata: {labels: {mesh: enabled, team: ''}}"))
	e.Run(0, "apply")
	e.Equal("the empty label", e.Field("namespaces", e.Namespace, "metadata.labels.team"), `""`)
	e.RunWithoutWrites(0, "apply", "--detailed-exitcode")
}
