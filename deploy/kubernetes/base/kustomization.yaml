# The store is your own. docs/deploying.md says how to name it, and how to make the Secret "voxkiln".
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [front.yaml, worker.yaml, valkey.yaml]
labels:
  - pairs: {app.kubernetes.io/name: voxkiln}
    includeSelectors: true
