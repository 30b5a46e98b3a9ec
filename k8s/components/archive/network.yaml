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
      - {key: app.kubernetes.io/component, operator: In, values: [archiver, directory, gateway]}
  policyTypes: [Egress]
  egress:
    - to: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: postgres}}}]
      ports: [{port: 5432}]
    - to: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: s3}}}]
      ports: [{port: 8333}]
---
# Webhooks may be anywhere. The link-local range, home of node metadata, stays shut.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: castline-directory
  namespace: castline
  labels: {app.kubernetes.io/name: castline}
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: castline, app.kubernetes.io/component: directory}
  policyTypes: [Egress]
  egress:
    - to: [{ipBlock: {cidr: 0.0.0.0/0, except: [169.254.0.0/16]}}]
      ports: [{port: 443}, {port: 80}]
