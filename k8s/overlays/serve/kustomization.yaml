# Runs `reaper serve` in place of the CronJob, for its quick answers and its metrics.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base]
patches:
  - path: deployment.yaml
    target: {kind: CronJob, name: reaper}
    options: {allowKindChange: true}
configurations: [references.yaml]
