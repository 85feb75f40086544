apiVersion: operator.example.com/v1
kind: Database
metadata:
  name: orders
spec:
  instances: 1
