# `kubectl apply -k k8s` installs the CronJob; see docs/kubernetes.md. Make your
# changes in base/, which the overlays share.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [base]
