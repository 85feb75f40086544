apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-installed
  annotations: {helm.sh/hook: post-install}
{{- if .Values.migrate }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Release.Name }}-migrate
  annotations: {helm.sh/hook: "pre-install,post-upgrade"}
spec:
  template:
    spec: {restartPolicy: Never, containers: [{name: main, image: example.test/migrate:1}]}
{{- end }}
