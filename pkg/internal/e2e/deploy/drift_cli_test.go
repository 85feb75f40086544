package deploy_test

import (
	"regexp"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
	"github.com/helmright/helmright/pkg/internal/dev/testcluster"
)

func TestDriftNamesWhoMadeItAndWhen(t *testing.T) {
	e := clitest.New(t)
	e.Chart(clitest.ConfigMap, clitest.Deployment,
		"apiVersion: v1\nkind: Secret\nmetadata: {name: login}\nstringData: {password: the-first-one}\n")
	e.Web("values: [{extra: true}]")
	e.Run(0, "apply")
	for _, edit := range [][4]string{
		{"night-shift", "configmaps", "web", `{"data":{"greeting":"edited"}}`},
		{"bystander", "configmaps", "web", `{"data":{"theirs":"x"}}`},
		{"rotator", "secrets", "login", `{"stringData":{"password":"the-second-one"}}`},
		{"image-bot", "deployments", "web", `{"spec":{"template":{"spec":{"containers":[{"name":"main","image":"app:2"}]}}}}`},
	} {
		_, err := e.API(edit[1]).Patch(e.Context(), edit[2], types.StrategicMergePatchType, []byte(edit[3]),
			metav1.PatchOptions{FieldManager: edit[0]})
		e.Must(err)
	}
	e.Remove("configmaps", "web-extra")
	details := map[string]string{}
	for _, change := range e.Run(0, "diff", "--drift", "--report", "json").NeverSays("the-first-one", "the-second-one").Rows()["web"].Drift {
		details[change.Kind+" "+change.Name] = regexp.MustCompile(`\d{4}-\d\d-\d\d [\d:]{8} UTC`).ReplaceAllString(change.Detail, "TIME")
	}
	e.Equal("details", details, map[string]string{
		"ConfigMap web":       "data.greeting changed by night-shift at TIME",
		"ConfigMap web-extra": "deleted; Kubernetes does not record by whom",
		"Secret login":        "data.password changed by rotator at TIME",
		"Deployment web":      `spec.template.spec.containers[name="main"].image changed by image-bot at TIME`,
	})
}

func TestFieldThatTheSchemaDropsIsDriftOnceItCanBeStored(t *testing.T) {
	e := clitest.New(t)
	e.Create("customresourcedefinitions", strings.Replace(clitest.WidgetCRD, "x-kubernetes-preserve-unknown-fields: true",
		"properties: {spec: {type: object, properties: {size: {type: integer}}}}", 1))
	testcluster.Eventually(e, "the kind", func() bool {
		_, err := e.Cluster.Client.Discovery().ServerResourcesForGroupVersion(e.Namespace + ".example.test/v1")
		return err == nil
	})
	e.Chart(clitest.Widget)
	for _, size := range []string{"1", "2"} {
		e.Web("values: [{extra: true, size: " + size + "}], disableOpenAPIValidation: true")
		e.Run(0, "apply")
		e.RunWithoutWrites(0, "apply", "--drift", "--detailed-exitcode")
	}
	e.Patch("customresourcedefinitions", "widgets."+e.Namespace+".example.test",
		"spec: {versions: [{name: v1, served: true, storage: true, "+
			"schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}")
	e.RunWithoutWrites(2, "diff", "--drift", "--detailed-exitcode").Says("colour")
	// The server takes a moment to serve the new schema.
	testcluster.Eventually(e, "the field", func() bool {
		e.Run(0, "apply", "--drift")
		return e.Field("widgets", "web", "spec.colour") == `"red"`
	})
}
