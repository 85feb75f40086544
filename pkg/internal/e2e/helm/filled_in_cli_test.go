package helm_test

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
)

func TestWhatOthersFilledInBlocksNoChange(t *testing.T) {
	underBothHelms(t, func(e *clitest.Env) {
		e.Chart(`apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  {{ if .Values.later }}updateStrategy: {type: OnDelete}{{ end }}
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      containers:
        - name: main
          image: app
          {{- if .Values.later }}
          env: [{name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]
          livenessProbe: {tcpSocket: {port: 80}}
          {{- end }}
`, `apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: NS}
aggregationRule: {clusterRoleSelectors: [{matchLabels: {of: NS}}]}
rules: []
`, clitest.PVC+"  storageClassName: null\n  {{ if .Values.later }}volumeName: disk{{ end }}\n")
		e.Web("")
		e.Run(0, "apply")
		editAs(e, "kubectl-edit", "statefulsets", "db", `spec: {template: {spec: {containers: [{name: main,
  env: [{name: POD, value: x}, {name: DEBUG, value: x}], livenessProbe: {httpGet: {port: 80}}}]}}}`)
		editAs(e, "binder", "persistentvolumeclaims", "web-data", "spec: {storageClassName: standard, volumeName: disk}")
		roles := e.Cluster.Client.RbacV1().ClusterRoles()
		rules := []byte(`{"rules": [{"verbs": ["get"], "apiGroups": [""], "resources": ["pods"]}]}`)
		_, err := roles.Patch(e.Context(), e.Namespace, types.MergePatchType, rules, metav1.PatchOptions{FieldManager: "aggregator"})
		e.Must(err)

		e.Web("values: [{later: true}]")
		e.Run(0, "apply")
		e.Equal("strategy", e.Field("statefulsets", "db", "spec.updateStrategy"), `{"type":"OnDelete"}`)
		pod := e.Field("statefulsets", "db", "spec.template.spec")
		for field, wanted := range map[string]bool{"valueFrom": true, "DEBUG": true, "tcpSocket": true, "httpGet": false} {
			e.Equal("whether the pod has "+field, strings.Contains(pod, field), wanted)
		}
		e.Run(0, "rollback", "--all")
		e.Equal("volume", e.Field("persistentvolumeclaims", "web-data", "spec.volumeName"), `"disk"`)
		role, err := roles.Get(e.Context(), e.Namespace, metav1.GetOptions{})
		e.Must(err)
		e.Equal("the role's rules", len(role.Rules), 1)
		e.Run(0, "destroy") // Helm 4 could not upgrade this chart
	})
}

func TestConflictIsSettledOnlyByShownDriftOrARule(t *testing.T) {
	e := clitest.New(t)
	e.Chart("apiVersion: v1\nkind: Service\nmetadata: {name: web, labels: {tier: front}}\n" +
		"spec: {selector: {app: {{ .Values.app }}}, ports: [{port: 80}]}\n")
	const keys = "serverSide: true, detectDrift: true, values: [{app: a}], "
	e.Web(keys)
	e.Run(0, "apply")
	editAs(e, "rollouts", "services", "web", "{metadata: {labels: {tier: edited}}, spec: {selector: {version: stable}}}")
	e.Run(1, "apply").Says(`spec.selector (field manager "rollouts")`).NeverSays("tier (field manager")
	for _, more := range []string{"", "forceConflicts: true"} {
		e.Web(keys + "driftIgnore: [{path: spec.selector.version}], " + more)
		e.Run(0, "sync")
		e.Equal("selector", e.Field("services", "web", "spec.selector"), `{"app":"a","version":"stable"}`)
	}
	e.Equal("label", e.Field("services", "web", "metadata.labels.tier"), `"front"`)
	e.Web("values: [{app: b}], serverSide: true, driftIgnore: [{path: spec.selector}]")
	e.Run(0, "apply")
	e.Equal("the selector that the chart has changed", e.Field("services", "web", "spec.selector"), `{"app":"b"}`)
}

func TestSwitchTakesOverTheFieldsOfEveryAPIVersion(t *testing.T) {
	e := clitest.New(t)
	for i, step := range [][2]string{{"v1", "labels: {old: x}"}, {"v2", "labels: {old: x, new: x}"}, {"v2", ""}} {
		e.Chart(strings.NewReplacer("autoscaling/v1", "autoscaling/"+step[0], "name: scaler", "name: scaler, "+step[1]).Replace(autoscaler))
		e.Web(fmt.Sprint("serverSide: ", i == 2))
		e.Run(0, "apply")
	}
	e.Equal("labels", e.Field("horizontalpodautoscalers", "scaler", "metadata.labels"), `{"app.kubernetes.io/managed-by":"Helm"}`)
}

func TestClaimThatCannotGrowIsForeseen(t *testing.T) {
	e := clitest.New(t)
	e.Chart(strings.Replace(clitest.PVC, "1Gi", "{{ .Values.size }}", 1)+"  storageClassName: NS\n  volumeName: disk\n",
		"apiVersion: storage.k8s.io/v1\nkind: StorageClass\nmetadata: {name: NS}\nprovisioner: example.test/disk\n")
	e.Web("values: [{size: 1Gi}]")
	e.Run(0, "apply")
	e.Patch("persistentvolumeclaims", "web-data", "status: {phase: Bound, capacity: {storage: 1Gi}}", "status")
	e.Web("values: [{size: 2Gi}]")
	e.Run(0, "diff").Says("spec.resources cannot be changed in place")
	e.Run(1, "apply").Says("must support resize")
	e.Equal("history", e.History("web"), "deployed")
}
