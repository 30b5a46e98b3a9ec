# A component, so that a role outside the base can have the same pod.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: pod.yaml
    target: {kind: Deployment|StatefulSet}
