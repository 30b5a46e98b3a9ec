# A lasting archive in PostgreSQL, which an archiver and the directory write and the gateways read. The site brings the
# database, any S3 store, the ConfigMap castline-archive, and the Secrets castline-archiver, castline-gateway and
# castline-worker: see docs/operations/deployment.md.
# The ConfigMap has no default here, since an overlay's generators run before its components and could not change one.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - archiver
  - directory
  - network.yaml

patches:
  - target: {kind: Deployment, name: castline-(archiver|directory)}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/envFrom/-, value: {configMapRef: {name: castline-archive}}}
      - {op: add, path: /spec/template/spec/containers/0/envFrom/-, value: {secretRef: {name: castline-archiver}}}
  - target: {kind: Deployment, name: castline-gateway}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/envFrom/-, value: {configMapRef: {name: castline-archive}}}
      - {op: add, path: /spec/template/spec/containers/0/envFrom/-, value: {secretRef: {name: castline-gateway}}}
  # Workers put frames and recordings in the media store. Without their Secret they say so, and clustering goes on.
  - target: {kind: StatefulSet, name: castline-worker}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/envFrom/-, value: {configMapRef: {name: castline-archive}}}
      - {op: add, path: /spec/template/spec/containers/0/envFrom/-, value: {secretRef: {name: castline-worker, optional: true}}}
  - target: {kind: NetworkPolicy, name: castline-worker}
    patch: |
      - op: add
        path: /spec/egress/-
        value: {to: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: s3}}}], ports: [{port: 8333}]}
  - target: {kind: Deployment, name: castline-(archiver|directory|gateway)}
    path: tls.yaml
  - path: gateway.yaml
