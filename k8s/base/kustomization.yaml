apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [cronjob.yaml]

images:
  - name: reaper
    newName: registry.example.com/reaper # where you pushed the image
    newTag: v1

configMapGenerator:
  - name: reaper-policy
    files: [policy.yaml]

labels:
  - pairs: {app.kubernetes.io/name: reaper}
    includeTemplates: true
