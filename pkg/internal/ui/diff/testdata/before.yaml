# Source: app/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata: {name: frontend, namespace: web, labels: {helm.sh/chart: app-1.0.0}}
spec:
  replicas: 2
  template:
    spec:
      containers:
        - name: frontend
          image: example.test/app:1.0
          args: ["--glob=*_a_*", "--dsn=db://frontend:old-password@db:5432"]
          ports: [{containerPort: 5432}]
          env:
            - {name: TOKEN, value: tok-11111111}
            - {name: password, valueFrom: {secretKeyRef: {name: frontend, key: password}}}
---
apiVersion: v1
kind: Secret
metadata:
  name: frontend
  namespace: web
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: '{"kind":"Secret","data":{"pin":"NDI="}}'
data: {same: c2FtZS12YWx1ZQ==}
stringData: {user: frontend, port: "5432", word: password, password: old-password} # was older-password
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, namespace: web}
data:
  app.conf: "first \nsecond 😀\nthird\n"
---
apiVersion: v1
kind: Service
metadata: {name: frontend, namespace: web, labels: {helm.sh/chart: app-1.0.0}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "system:gone", annotations: {helm.sh/resource-policy: keep}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: same, namespace: web}
data: {a: "1", b: "2"}
