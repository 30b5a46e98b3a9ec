# PostgreSQL in the namespace `postgres`, and the pictures in an S3 store in the namespace `s3`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base]
components: [../../components/archive]

configMapGenerator:
  - name: castline-archive
    namespace: castline
    literals:
      - CASTLINE_DATABASE=postgresql://postgres.postgres.svc/castline
      - CASTLINE_MEDIA=s3://castline/media
      - AWS_ENDPOINT=http://s3.s3.svc:8333
      - AWS_ALLOW_HTTP=true
