# Scales the clusterers on lag. The cluster needs prometheus-adapter, with deploy/prometheus/adapter.yml.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - autoscaler.yaml
patches:
  # Otherwise every apply would put the count back.
  - target: {kind: Deployment, name: castline-clusterer}
    patch: |
      - {op: remove, path: /spec/replicas}
