apiVersion: batch/v1
kind: Job
metadata:
  name: helmright
  annotations:
    # It runs before the Application's other resources, and after the files that it reads.
    argocd.argoproj.io/hook: Sync
    argocd.argoproj.io/sync-wave: "-1"
    argocd.argoproj.io/hook-delete-policy: BeforeHookCreation
spec:
  # The next sync tries again, and heals whatever this one left.
  backoffLimit: 0
  activeDeadlineSeconds: 1860
  template:
    spec:
      serviceAccountName: helmright
      restartPolicy: Never
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: helmright
          image: helmright
          # --deadline comes before the Job's own, so that the run ends in order and prints its report.
          args: [apply, --deadline, 30m]
          workingDir: /files
          env:
            - {name: XDG_CACHE_HOME, value: /tmp}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: files, mountPath: /files, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: files
          configMap: {name: helmright-files}
        - name: tmp
          emptyDir: {}
