# Splits the repositories among the Pods of an Indexed Job.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base]
patches:
  - path: indexed-job.yaml
    target: {kind: CronJob, name: reaper}
