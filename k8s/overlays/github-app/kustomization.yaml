# Signs in as a GitHub App, whose id and key are in the Secret reaper-app.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base]
patches:
  - path: sign-in.yaml
