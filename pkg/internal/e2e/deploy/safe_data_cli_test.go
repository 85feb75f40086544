package deploy_test

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

// crdWithFields is the CRD of Widgets whose spec has these fields and no other.
func crdWithFields(fields ...string) string {
	properties := strings.Join(fields, ": {type: string}, ") + ": {type: string}"
	return strings.Replace(clitest.WidgetCRD, "x-kubernetes-preserve-unknown-fields: true",
		"properties: {spec: {type: object, properties: {"+properties+"}}}", 1)
}

func widgetWith(name, spec string) string {
	return "{apiVersion: NS.example.test/v1, kind: Widget, metadata: {name: " + name + "}, spec: {" + spec + "}}"
}

func TestProtectDataIsStoredWithoutARevision(t *testing.T) {
	e := clitest.New(t)
	label := func(revision int) string {
		return e.Get("secrets", clitest.RecordName(revision)).GetLabels()["helmright/protect-data"]
	}
	deployed(e, holds("web", ""))
	deployed(e, holds("web", "protectData: true"))
	e.Equal("the label", label(1), "v1.true")
	e.RunWithoutWrites(0, "apply", "--owner", e.Namespace)
	e.Run(0, "sync", "--allow-data-loss")
	e.Run(0, "rollback", "--from-cluster", "-n", e.Namespace, "-l", "name=web", "--to-revision", "1")
	e.Equal("the label after a rollback", label(3), "v1.true")
	deployed(e, holds("web", ""))
	e.Equal("the label without the key", label(3), "v1.false")
}

func TestCRDIsNotChangedOrDeletedUnderOthersData(t *testing.T) {
	e := clitest.New(t)
	e.Web("")
	for _, fields := range [][]string{{"size"}, {"size", "colour", "unused"}, {"size", "colour"}} {
		e.Chart(crdWithFields(fields...))
		e.Run(0, "apply")
	}
	e.Create("widgets", widgetWith("theirs", "size: small"))
	testcluster.Eventually(e, "the schema", func() bool {
		e.Patch("widgets", "theirs", "spec: {colour: red}")
		return e.Field("widgets", "theirs", "spec.colour") == `"red"`
	})
	hasColour := func() bool {
		return strings.Contains(e.Field("customresourcedefinitions", "widgets."+e.Namespace+".example.test", "spec.versions"), "colour")
	}
	e.Chart(clitest.ConfigMap)
	e.RunWithoutWrites(1, "apply").Says("would destroy Widget NS/theirs")
	e.Chart(crdWithFields("size"))
	e.RunWithoutWrites(1, "apply").Says("would destroy spec.colour of Widget NS/theirs")
	e.Run(0, "rollback", "-l", "name=web", "--to-revision", "1").Says("stays as it is")
	e.Equal("whether the schema has the field after a rollback", hasColour(), true)

	e.Remove("widgets", "theirs")
	e.Chart(clitest.ConfigMap)
	e.Run(0, "apply").NeverSays("destroys-data")
	e.AwaitGone("customresourcedefinitions", "widgets."+e.Namespace+".example.test")
}

func TestCustomResourceWithAFinalizerIsData(t *testing.T) {
	e := clitest.New(t)
	e.Chart(listed)
	e.Write("app/crds/widget.yaml", clitest.WidgetCRD)
	e.Releases(holds("web", "", widgetWith("bucket", ""), widgetWith("monitor", "")), holds("other", ""))
	e.Run(0, "apply", "--owner", e.Namespace)
	e.Patch("widgets", "bucket", "metadata: {finalizers: [example.test/bucket]}")
	e.Releases(holds("web", ""), holds("other", ""))
	e.RunWithoutWrites(1, "apply").Says("it would destroy data in Widget NS/bucket;")
	e.Releases(holds("other", ""))
	e.Run(0, "apply", "--owner", e.Namespace, "--prune")
	e.Exists("widgets", "bucket", true)
	e.Exists("widgets", "monitor", false)
}

func TestSecretsStayWithTheDataThatNeedsThem(t *testing.T) {
	e := clitest.New(t)
	secret := func(name string) string { return "{apiVersion: v1, kind: Secret, metadata: {name: " + name + "}}" }
	db := strings.Replace(database(1, "1Gi", ""), "name: main,", "name: main, envFrom: [{secretRef: {name: login}}],", 1)
	web := holds("web", "", db, secret("login"), secret("unrelated"))
	deployed(e, web)
	e.Run(0, "destroy")
	e.Exists("secrets", "login", false) // There was no claim.

	deployed(e, web)
	e.Create("persistentvolumeclaims", claim("data-api-0", ""))
	login := watch(e, "secrets", "login")
	e.Releases(holds("web", ""))
	e.Run(0, "diff").Says("Secret NS/login stays").NeverSays("login, Secret")
	e.Run(0, "apply")
	deployed(e, web)
	e.Run(0, "destroy").Says("Secret NS/login stays")
	login("web")
	e.Exists("secrets", "unrelated", false)

	deployed(e, web)
	e.Run(0, "destroy", "--allow-data-loss")
	e.Exists("secrets", "login", false)
}

func TestMissingObjectIsPutBack(t *testing.T) {
	e := clitest.New(t)
	deployed(e, holds("web", "driftIgnore: [{name: settings}]", settings("a: b")), holds("other", ""))
	e.Remove("configmaps", "settings")
	e.Patch("configmaps", "other", "metadata: {labels: null}")
	recorded, seen := e.Recorded()
	recorded.Run(0, "apply", "--detailed-exitcode")
	lists := 0
	for _, path := range seen.Reads {
		if strings.HasSuffix(path, "/configmaps") {
			lists++
		}
	}
	e.Equal("the lists of ConfigMaps", lists, 1)

	e.Remove("configmaps", "web")
	e.AsTenant(`{apiGroups: [""], resources: [secrets], verbs: [get, list]}`).Run(0, "diff", "--detailed-exitcode")
	e.Equal("results", e.Results(0, "apply"), map[string]string{"web": "upgrade succeeded", "other": "none unchanged"})
	e.Exists("configmaps", "web", true)
	e.Exists("configmaps", "settings", false)
}

func TestDroppedFieldFailsTheRelease(t *testing.T) {
	e := clitest.New(t)
	deployed(e, holds("web", "", workload("Deployment", "a", "app:1", "blank: {}")))
	misspelt := workload("Deployment", "a", "app:1", "replica: 3")
	e.Releases(holds("web", "", misspelt))
	e.Run(1, "diff", "--preflight").Says("does not know spec.replica in Deployment NS/api")
	for range 2 {
		e.Run(1, "apply").Says("does not know spec.replica in Deployment NS/api").NeverSays("upgradeCRDs")
	}
	deployed(e, holds("web", "disableOpenAPIValidation: true", misspelt))
	deployed(e, holds("web", "", workload("Deployment", "a", "app:2", "replica: 4")))
	deployed(e, holds("web", "", strings.Replace(misspelt, "name: api", "name: api-v2", 1)))
}

func TestDroppedFieldFailsAHook(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.HookJob("pre-install,pre-upgrade") + "  backofLimit: 1\n")
	e.Web("")
	e.Run(1, "apply").Says("does not know spec.backofLimit in Job")
	e.Web("disableOpenAPIValidation: true")
	e.Run(0, "apply")
	e.Web("")
	e.Run(0, "sync").Says("unknown field")
}

func TestUpgradeCreatesANewCRDAndNamesUpgradeCRDsForANewField(t *testing.T) {
	e := clitest.New(t)
	deployed(e, holds("web", ""))
	e.Write("app/crds/widget.yaml", crdWithFields("size"))
	e.Write("app/templates/seen.yaml", `{{ if .Capabilities.APIVersions.Has "NS.example.test/v1" }}`+"\n"+widgetWith("seen", "")+"{{ end }}")
	e.Releases(holds("web", "skipCRDs: true"))
	e.Run(0, "apply", "--detailed-exitcode")
	e.Releases(holds("web", "", widgetWith("a", "size: small")))
	e.Run(0, "apply", "--preflight")
	widgets, err := e.API("widgets").List(e.Context(), metav1.ListOptions{})
	e.Must(err)
	e.Equal("the number of Widgets", len(widgets.Items), 2)
	e.RunWithoutWrites(0, "apply", "--detailed-exitcode")

	e.Write("app/crds/widget.yaml", crdWithFields("size", "backup"))
	e.Releases(holds("web", "", widgetWith("a", "backup: daily")))
	e.Run(1, "apply").Says("does not know spec.backup", "set upgradeCRDs: true. Otherwise")
	e.Releases(holds("web", "upgradeCRDs: true", widgetWith("a", "backup: daily")))
	e.Run(0, "apply", "--preflight")
	e.Equal("the field", e.Field("widgets", "a", "spec.backup"), `"daily"`)
}
