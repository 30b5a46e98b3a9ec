# Each worker gets one NVIDIA GPU. Decoding stays on the CPU.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: worker.yaml
