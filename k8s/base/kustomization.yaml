apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: castline

labels:
  - pairs: {app.kubernetes.io/name: castline}
    includeSelectors: true

resources:
  - namespace.yaml
  - clusterer.yaml
  - gateway.yaml
  - worker.yaml
  - network.yaml

components:
  - pod

# Every pod gets these variables. The name ends in a hash of them, so a change restarts the pods.
configMapGenerator:
  - name: castline
    literals:
      - CASTLINE_KAFKA=kafka.kafka.svc:9092
      - CASTLINE_PARTITIONS=12

transformers:
  - counts
