apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  campaign: CAMPAIGN
  settings.yaml: |
    {{- mustToYaml .Values.settings | nindent 4 }}
