# The test passes if the page says Hello.
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Release.Name }}-test
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: test
          image: {{ .Values.image }}
          command: [sh, -c, 'sleep 3; wget -qO- http://{{ .Release.Name }}:8080 | grep Hello']
