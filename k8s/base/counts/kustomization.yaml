# Copies each count to where it must be repeated. An overlay that changes one lists this folder under `transformers`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - copy.yaml
