apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    matchLabels: {app: {{ .Release.Name }}}
  template:
    metadata:
      labels: {app: {{ .Release.Name }}}
    spec:
      containers:
        - name: server
          image: busybox:1.37.0
          command: [httpd, -f, -p, "8080"]
          env:
            - {name: TEXT, value: {{ quote .Values.message }}}
