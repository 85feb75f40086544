# Objects as charts write them: with nulls, zero values, odd units and fields that the server does not know.
apiVersion: v1
kind: Namespace
metadata: {name: kinds, creationTimestamp: null, labels: {}, annotations: null}
spec: {}
status: {}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: edited, namespace: default, labels: {blank: null}}
data: {empty: "", nothing: null, text: "a\r\nb "}
binaryData: {wrapped: "YWJj\nZGVm\n"}
immutable: false
---
apiVersion: v1
kind: Secret
metadata: {name: edited}
type: ""
data: {both: b2xk, empty: "", nothing: null}
stringData: {both: new, text: héllo, blank: ""}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: default, annotations: {}}
automountServiceAccountToken: false
imagePullSecrets: []
secrets: [{name: token, namespace: ""}]
---
apiVersion: v1
kind: Service
metadata: {name: edited}
spec:
  type: NodePort
  clusterIP: ""
  clusterIPs: []
  externalIPs: []
  externalTrafficPolicy: ""
  loadBalancerIP: ""
  publishNotReadyAddresses: false
  sessionAffinity: ""
  sessionAffinityConfig: {}
  ports:
    - {name: tcp, port: 53, targetPort: 0, nodePort: 0, protocol: ""}
    - {name: udp, port: 53, targetPort: 53, nodePort: null, protocol: UDP}
    - {name: http, port: 80, targetPort: ""}
---
apiVersion: v1
kind: Service
metadata: {name: headless}
spec: {clusterIP: None, selector: {}, ports: [], sessionAffinity: None, sessionAffinityConfig: {clientIP: {timeoutSeconds: 10800}}}
---
apiVersion: v1
kind: Endpoints
metadata: {name: headless}
subsets: [{addresses: [{ip: 10.0.0.2}, {ip: 10.0.0.1}], ports: [{port: 80}]}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: edited}
spec:
  replicas: 0
  paused: false
  minReadySeconds: 0
  revisionHistoryLimit: 0
  strategy: {type: "", rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}}
  selector: {matchLabels: {app: web}, matchExpressions: []}
  template:
    metadata: {creationTimestamp: null, labels: {app: web}, annotations: {}}
    spec:
      hostNetwork: false
      dnsPolicy: ""
      schedulerName: ""
      priorityClassName: ""
      serviceAccount: default
      serviceAccountName: ""
      nodeSelector: {}
      affinity: {}
      tolerations: [{operator: Exists, key: "", effect: ""}]
      securityContext: {}
      initContainers: null
      misspelt: true
      containers:
        - name: app
          image: example.test/app
          imagePullPolicy: ""
          terminationMessagePath: ""
          command: []
          args: ["", "--flag"]
          tty: false
          env:
            - {name: EMPTY, value: ""}
            - {name: TWICE, value: a}
            - {name: TWICE, value: b}
            - {name: POD, valueFrom: {fieldRef: {apiVersion: "", fieldPath: metadata.name}}}
            - {name: CPU, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 1}}}
          ports: [{containerPort: 53, hostPort: 0}, {containerPort: 53, protocol: UDP}]
          resources:
            limits: {cpu: 1, memory: 1024Mi, ephemeral-storage: 1.5Gi}
            requests: {cpu: 0.0001, memory: 1e6, ephemeral-storage: 0}
          securityContext: {privileged: false, runAsUser: 0, fsGroup: 1000, capabilities: {add: [], drop: [ALL]}}
          readinessProbe:
            enabled: true
            httpGet: {port: 80, path: "", scheme: ""}
            initialDelaySeconds: 0
            timeoutSeconds: 0
            periodSeconds: 0
            successThreshold: 0
            failureThreshold: 0
          volumeMounts: [{name: scratch, mountPath: /a, readOnly: false, subPath: ""}, {name: scratch, mountPath: /b}]
      volumes:
        - {name: scratch, emptyDir: {}}
        - {name: sized, emptyDir: {medium: "", sizeLimit: 0.5Gi}}
        - {name: config, configMap: {name: edited, defaultMode: 0644, items: []}}
        - {name: projected, projected: {sources: [{serviceAccountToken: {path: token}}]}}
        - {name: host, hostPath: {path: /tmp, type: ""}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: edited}
spec:
  replicas: 1
  serviceName: ""
  podManagementPolicy: ""
  updateStrategy: {}
  selector: {matchLabels: {app: db}}
  template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: db, resources: {}}]}}
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: data, annotations: null}
      spec: {accessModes: [ReadWriteOnce], storageClassName: "", resources: {requests: {storage: 10240Mi}}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  selector: {matchLabels: {app: agent}}
  template: {metadata: {labels: {app: agent}}, spec: {hostNetwork: true, containers: [{name: a, image: a, ports: [{containerPort: 9100, hostPort: 0}]}]}}
---
apiVersion: v1
kind: Pod
metadata: {name: single}
spec:
  restartPolicy: ""
  tolerations: [{key: dedicated, operator: Exists}]
  containers: [{name: a, image: a, resources: {limits: {cpu: 2000m}, requests: {}}}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: migrate}
spec: {backoffLimit: 0, suspend: false, template: {metadata: {name: migrate, labels: {}}, spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: nightly}
spec:
  schedule: "0 3 * * *"
  concurrencyPolicy: ""
  jobTemplate: {metadata: {}, spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data, finalizers: [example.test/keep]}
spec: {accessModes: [ReadWriteOnce], volumeName: "", resources: {requests: {storage: 0.1Gi}}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: disk}
spec: {accessModes: [ReadWriteOnce], storageClassName: "", persistentVolumeReclaimPolicy: "", capacity: {storage: 1000M}, nfs: {server: a, path: /, readOnly: false}}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: fast}
provisioner: example.test/disk
allowVolumeExpansion: false
parameters: {}
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: disk.example.test}
spec: {attachRequired: false, volumeLifecycleModes: []}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: web}
spec:
  tls: []
  rules: [{host: "", http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80, name: ""}}}}]}}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: web}
spec: {podSelector: {}, policyTypes: [], ingress: [{}, {from: [{namespaceSelector: {}}], ports: [{port: 80}]}], egress: []}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  maxReplicas: 3
  behavior: {scaleDown: {stabilizationWindowSeconds: 0}}
  metrics: [{type: Resource, resource: {name: cpu, target: {type: AverageValue, averageValue: 0.5}}}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec: {minAvailable: 0, selector: {}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: edited}
rules: [{apiGroups: [""], resources: [pods], verbs: [get], resourceNames: []}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: "web:view", namespace: ignored}
roleRef: {apiGroup: "", kind: ClusterRole, name: view}
subjects: [{kind: ServiceAccount, name: a, namespace: default, apiGroup: ""}, {kind: User, name: a, apiGroup: ""}]
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: low}
value: 0
globalDefault: false
description: ""
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: idle}
webhooks:
  - {name: idle.example.test, admissionReviewVersions: [v1], sideEffects: None, rules: [], namespaceSelector: {}, clientConfig: {caBundle: "", service: {name: a, namespace: default}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.example.test, creationTimestamp: null}
spec:
  group: example.test
  scope: Namespaced
  preserveUnknownFields: false
  names: {kind: Gadget, plural: gadgets, singular: "", listKind: "", shortNames: []}
  versions:
    - name: v1
      served: true
      storage: true
      deprecated: false
      subresources: {status: {}}
      additionalPrinterColumns: [{name: Size, type: integer, jsonPath: .spec.size, priority: 0}]
      schema:
        openAPIV3Schema:
          type: object
          required: []
          properties:
            spec:
              type: object
              nullable: false
              properties:
                size: {type: number, minimum: 0, maximum: 1.0e+3, description: ""}
                mode: {type: string, default: fast, enum: [fast, slow]}
                parts: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {count: {type: integer, default: 1, nullable: false}}}}
                extra: {type: object, additionalProperties: {type: string}}
status: {acceptedNames: {kind: "", plural: ""}, conditions: [], storedVersions: []}
---
apiVersion: example.test/v1
kind: Gadget
metadata: {name: edited}
spec: {size: 2.0, mode: null, parts: [{name: a}, {name: b, on: false}], extra: {}}
status: {ready: true}
---
apiVersion: example.test/v1
kind: Gadget
metadata: {name: pruned}
spec: {size: 1.5, notInTheSchema: a}
---
apiVersion: v1
kind: LimitRange
metadata: {name: limits}
spec: {limits: [{type: Container, max: {cpu: 4000m}, default: {}}]}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: quota}
spec: {hard: {pods: 1000, requests.memory: 2048Mi}}
