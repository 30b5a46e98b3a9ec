# Apart from the component, where the shared pod would be laid over the other roles again and undo their patches.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: castline

labels:
  - pairs: {app.kubernetes.io/name: castline}
    includeSelectors: true

resources: [directory.yaml]
components: [../../../base/pod]
