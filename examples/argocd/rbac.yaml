# These come one wave before the Job, which needs them.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: helmright
  annotations:
    argocd.argoproj.io/sync-wave: "-2"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: helmright
  annotations:
    argocd.argoproj.io/sync-wave: "-2"
rules:
  # Helm's release records, and suspensions
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, create, update, delete]
  # The lock on a release
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update, delete]

  # What the chart makes: change these to fit yours
  - apiGroups: [""]
    resources: [configmaps, services]
    verbs: [get, create, patch, delete]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, create, patch, delete]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [get, list, watch, create, delete]

  # To see what data a deletion would take with it
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [list]
  # To tell drift from autoscaling, and to keep an autoscaled replica count
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [list]

  # To wait for a hook that outlived its run, and to say why something failed
  - apiGroups: [""]
    resources: [pods, events]
    verbs: [list]
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: helmright
  annotations:
    argocd.argoproj.io/sync-wave: "-2"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: helmright}
subjects:
  # Without a namespace, this is the ServiceAccount beside the binding, wherever that goes.
  - {kind: ServiceAccount, name: helmright}
