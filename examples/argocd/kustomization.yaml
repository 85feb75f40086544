# Point an Argo CD Application at this folder. docs/argocd.md explains it.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: shop

resources:
  - rbac.yaml
  - job.yaml

images:
  - name: helmright
    newName: registry.example.com/helmright
    newTag: latest

generatorOptions:
  disableNameSuffixHash: true

configMapGenerator:
  # The Job reads the release file of the very commit that is being synced.
  # This copy changes before the Job runs, so reverting a commit whose Job failed is a change too.
  - name: helmright-files
    files: [helmfile.yaml]
    options:
      annotations:
        argocd.argoproj.io/sync-wave: "-2"
  # This copy changes only after the Job has succeeded, so a failed Job leaves the Application OutOfSync.
  - name: helmright-applied
    files: [helmfile.yaml]
