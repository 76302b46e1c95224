# kustomize still takes the Deployment for a CronJob, and so would look in the
# wrong place for the generated ConfigMap's name.
nameReference:
  - kind: ConfigMap
    fieldSpecs:
      - path: spec/template/spec/volumes/configMap/name
