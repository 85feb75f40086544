# Source: app/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata: {name: frontend, namespace: web, labels: {helm.sh/chart: app-1.1.0}}
spec:
  replicas: 2
  template:
    spec:
      containers:
        - name: frontend
          image: example.test/app:1.1
          args: ["--glob=*_b_*", "--dsn=db://frontend:new-password@db:5432"]
          ports: [{containerPort: 5432}]
          env:
            - {name: TOKEN, value: tok-22222222}
            - {name: password, valueFrom: {secretKeyRef: {name: frontend, key: password}}}
---
apiVersion: v1
kind: Secret
metadata:
  name: frontend
  namespace: web
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: '{"kind":"Secret","data":{"pin":"NDM="}}'
data: {same: c2FtZS12YWx1ZQ==}
stringData: {user: frontend, port: "5432", word: password, password: new-password} # was older-password
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, namespace: web}
data:
  app.conf: "first \nsecond 😀\n3rd\n"
---
apiVersion: v1
kind: Service
metadata: {name: frontend, namespace: web, labels: {helm.sh/chart: app-1.1.0}}
---
apiVersion: v1
kind: Secret
metadata: {name: malformed, namespace: web}
data: [in-a-list]
stringdata: {key: in-a-typo, nested: {key: in-a-map}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: same, namespace: web}
data: {b: "2", a: "1"} # reordered
