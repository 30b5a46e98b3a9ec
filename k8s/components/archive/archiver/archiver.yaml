# Two archivers on one partition do no harm. So this is a Deployment, whose pod is replaced without a gap in a rollout,
# and without waiting for a lost node to be deleted.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: castline-archiver
spec:
  replicas: 1 # More would only repeat its work.
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: &role {app.kubernetes.io/component: archiver}
  template:
    metadata:
      labels: *role
    spec:
      containers:
        - name: castline
          args: [serve, --role, archiver]
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 1Gi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: castline-archiver
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/component: archiver}
