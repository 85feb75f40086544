package clitest

import (
	"fmt"

	"github.com/helmright/helmright/pkg/internal/dev/testnode"
)

// Workload is the template of a Deployment, StatefulSet or DaemonSet whose one container behaves as given.
// keys are more keys of its spec, in YAML's flow style.
func Workload(kind, name string, pods testnode.Behaviour, keys string) string {
	return fmt.Sprintf(`apiVersion: apps/v1
kind: %s
metadata: {name: %s}
spec: {
  selector: {matchLabels: {app: %[2]s}},
  template: {metadata: {labels: {app: %[2]s}}, spec: {containers: [{name: main, image: %q}]}},
  %s }
`, kind, name, pods.Image(), keys)
}
