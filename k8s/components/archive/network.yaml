apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: castline-archive
  namespace: castline
  labels: {app.kubernetes.io/name: castline}
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: castline}
    matchExpressions:
      - {key: app.kubernetes.io/component, operator: In, values: [archiver, gateway]}
  policyTypes: [Egress]
  egress:
    - to: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: postgres}}}]
      ports: [{port: 5432}]
    - to: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: s3}}}]
      ports: [{port: 8333}]
