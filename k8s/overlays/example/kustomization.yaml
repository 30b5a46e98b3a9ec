# A whole site, to copy and edit: GPU workers, scaling on lag, and Kafka over TLS outside the cluster.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base]
components: [../../components/gpu, ../../components/autoscale]
transformers: [../../base/counts] # Keep this: it carries the two counts below to where they are repeated.

images:
  - {name: castline, newName: example.com/castline, newTag: 0.1.0}
  - {name: castline-gpu, newName: example.com/castline-gpu, newTag: 0.1.0}

replicas:
  - {name: castline-worker, count: 3}

configMapGenerator:
  - name: castline
    namespace: castline
    behavior: merge
    literals:
      - CASTLINE_PARTITIONS=24
      - CASTLINE_REPLICATION=3
      - CASTLINE_KAFKA=kafka-1.example.com:9093,kafka-2.example.com:9093
      - CASTLINE_KAFKA_TLS=1
      - CASTLINE_KAFKA_CA=/etc/castline/kafka/ca.crt
      - CASTLINE_KAFKA_SASL=SCRAM-SHA-512

patches:
  # Where the brokers are.
  - target: {kind: NetworkPolicy, name: castline}
    patch: |
      - op: replace
        path: /spec/egress/0
        value: {to: [{ipBlock: {cidr: 192.0.2.0/24}}], ports: [{port: 9093}]}
