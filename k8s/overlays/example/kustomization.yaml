# A whole site, to copy and edit: GPU workers, scaling on lag, and Kafka, PostgreSQL and S3 over TLS outside the cluster.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base]
components: [../../components/gpu, ../../components/autoscale, ../../components/archive]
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
      # - CASTLINE_ACCEPT_NAMES=0.9 # The gateways then accept sure names from the screen: see docs/reference/names.md.
  - name: castline-archive
    namespace: castline
    literals:
      - CASTLINE_DATABASE=postgresql://postgres.example.com/castline
      - PGSSLMODE=verify-full
      - PGSSLROOTCERT=/etc/castline/postgres/ca.crt
      - CASTLINE_MEDIA=s3://castline/media
      - AWS_ENDPOINT=https://s3.example.com
      - AWS_REGION=us-east-1

patches:
  # Where the brokers are.
  - target: {kind: NetworkPolicy, name: castline}
    patch: |
      - op: replace
        path: /spec/egress/0
        value: {to: [{ipBlock: {cidr: 192.0.2.0/24}}], ports: [{port: 9093}]}
  # Where PostgreSQL and S3 are.
  - target: {kind: NetworkPolicy, name: castline-archive}
    patch: |
      - op: replace
        path: /spec/egress
        value:
          - {to: [{ipBlock: {cidr: 198.51.100.0/24}}], ports: [{port: 5432}]}
          - {to: [{ipBlock: {cidr: 203.0.113.0/24}}], ports: [{port: 443}]}
