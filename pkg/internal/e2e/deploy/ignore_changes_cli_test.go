package deploy_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/helmright/helmright/pkg/internal/dev/clitest"
)

func TestIgnoredPasswordIsNoChangeAndOutlivesUpgrades(t *testing.T) {
	t.Parallel()
	const head = "apiVersion: v1\nkind: Secret\nmetadata: {name: login%s}\n"
	const plain = "stringData: {user: {{ .Values.user }}, password: p{{ randAlpha 20 }}}\n"
	const encoded = "data: {user: {{ b64enc .Values.user }}, {{ if %s }}password: {{ randAlpha 21 | b64enc }}{{ end }}}\n"
	for name, c := range map[string]struct{ template, keys string }{
		"data":         {template: fmt.Sprintf(head+encoded, "", "true")},
		"install only": {template: fmt.Sprintf(head+encoded, "", ".Release.IsInstall")},
		"stringData":   {template: fmt.Sprintf(head+plain, ""), keys: "serverSide: true"},
		"hook":         {template: fmt.Sprintf(head+plain, `, annotations: {helm.sh/hook: "pre-install,pre-upgrade"}`)},
		"in a list": {template: "apiVersion: v1\nkind: List\nitems:\n- " +
			strings.ReplaceAll(strings.TrimSpace(fmt.Sprintf(head+plain, "")), "\n", "\n  ")},
	} {
		t.Run(name, func(t *testing.T) {
			e := clitest.New(t)
			e.Chart(clitest.ConfigMap, c.template)
			release := func(user string) {
				e.Web("ignoreChanges: [{kind: Secret, name: log*, path: data.password}], values: [{user: " + user + "}], " + c.keys)
			}
			release("ann")
			e.Run(0, "apply")
			password := e.Field("secrets", "login", "data.password")
			e.RunWithoutWrites(0, "apply", "--detailed-exitcode")
			release("bob")
			e.Run(0, "apply").NeverSays("renders differently")
			e.Equal("data", e.Field("secrets", "login", "data"), `{"password":`+password+`,"user":"Ym9i"}`)

			e.Patch("secrets", "login", "stringData: {password: rotated-by-hand}")
			rotated := e.Field("secrets", "login", "data")
			e.RunWithoutWrites(0, "apply", "--detailed-exitcode", "--drift")
			e.Run(0, "sync").NeverSays("rotated-by-hand", "cm90YXRlZC1ieS1oYW5k")
			e.Equal("data", e.Field("secrets", "login", "data"), rotated)
			if record := fmt.Sprint(e.Payload(3)["manifest"], e.Payload(3)["hooks"]); !strings.Contains(record, "rotated-by-hand") &&
				!strings.Contains(record, "cm90YXRlZC1ieS1oYW5k") {
				t.Errorf("the new record lacks the live value:\n%s", record)
			}
			e.Remove("secrets", "login")
			e.Run(0, "sync")
			e.Equal("data after a deletion", e.Field("secrets", "login", "data"), rotated)
		})
	}
}
