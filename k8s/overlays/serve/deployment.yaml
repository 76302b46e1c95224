# Turns the CronJob into a Deployment of the same Pod, so that the image, the
# credentials and the dry-run switch are still set in one place.
- {op: replace, path: /apiVersion, value: apps/v1}
- {op: replace, path: /kind, value: Deployment}
- {op: move, from: /spec/jobTemplate/spec/template, path: /template}
- op: replace
  path: /spec
  value:
    # Two sweeps at once could post a notice twice: one Pod, and the old one goes first.
    replicas: 1
    strategy: {type: Recreate}
    selector:
      matchLabels: {app.kubernetes.io/name: reaper, app.kubernetes.io/component: serve}
- {op: move, from: /template, path: /spec/template}
- {op: add, path: /spec/template/metadata/labels/app.kubernetes.io~1component, value: serve}
- {op: replace, path: /spec/template/spec/restartPolicy, value: Always}

- {op: replace, path: /spec/template/spec/containers/0/args/0, value: serve}
- {op: add, path: /spec/template/spec/containers/0/args/-, value: "--schedule=CRON_TZ=Etc/UTC 17 3 * * *"}
- {op: add, path: /spec/template/spec/containers/0/args/-, value: "--answer-every=1m"}
- {op: add, path: /spec/template/spec/containers/0/args/-, value: "--listen=:8080"}
- op: add
  path: /spec/template/spec/containers/0/ports
  value: [{name: http, containerPort: 8080}]
- op: add
  path: /spec/template/spec/containers/0/readinessProbe
  value: {httpGet: {path: /healthz, port: http}}
- op: add
  path: /spec/template/spec/containers/0/livenessProbe
  value: {httpGet: {path: /healthz, port: http}, periodSeconds: 30, timeoutSeconds: 5}
