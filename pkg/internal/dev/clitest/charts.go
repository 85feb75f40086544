package clitest

import "fmt"

// Templates for Env.Chart. The value "extra" adds a field or an object, which an upgrade can then remove.
const (
	ConfigMap = `apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}}
data:
  greeting: {{ .Values.greeting | default "hello" | quote }}
{{- if .Values.extra }}
  extra: "yes"
---
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}-extra}
{{- end }}
`
	Deployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .Release.Name }}}
spec:
  replicas: {{ .Values.replicas | default 1 }}
  selector: {matchLabels: {app: {{ .Values.app | default "a" }}}}
  template:
    metadata: {labels: {app: {{ .Values.app | default "a" }}}}
    spec:
      containers:
        - name: main
          image: {{ .Values.image | default "app:1" | quote }}
          env: [{name: ALWAYS, value: "1"}{{ if .Values.extra }}, {name: EXTRA, value: "1"}{{ end }}]
          resources: {requests: {memory: 1024Mi{{ if .Values.extra }}, cpu: 0.5{{ end }}}}
`
	PVC = `apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: {{ .Release.Name }}-data}
spec:
  accessModes: [{{ .Values.access | default "ReadWriteOnce" }}]
  resources: {requests: {storage: 1Gi}}
`
	ExtraPVC = "{{ if .Values.extra }}\n" + PVC + "{{ end }}"
	KeptPVC  = `apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: {{ .Release.Name }}-data, annotations: {helm.sh/resource-policy: keep}}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
`

	WidgetCRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.NS.example.test}
spec:
  group: NS.example.test
  scope: Namespaced
  names: {plural: widgets, kind: Widget}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`
	Widget = `apiVersion: NS.example.test/v1
kind: Widget
metadata: {name: {{ .Release.Name }}}
spec: {size: {{ .Values.size | default 1 }}{{ if .Values.extra }}, colour: red{{ end }}}
`
)

// HookJob is a Job named after its events.
func HookJob(events string) string {
	return fmt.Sprintf(`apiVersion: batch/v1
kind: Job
metadata:
  name: {{ printf "%%s-%%s" .Release.Name (replace "," "-" %[1]q) }}
  annotations: {helm.sh/hook: %[1]q}
spec:
  template:
    spec: {restartPolicy: Never, containers: [{name: main, image: "migrate:1"}]}
`, events)
}

// RandomToken renders differently each time.
const RandomToken = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: token}\ndata: {token: t{{ randAlpha 20 | lower }}}\n"

// CopiesGreeting is a chart that reads what the release "need" has written.
const CopiesGreeting = `apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}}
data: {greeting: {{ (lookup "v1" "ConfigMap" .Release.Namespace "need").data.greeting }}}
`
