apiVersion: apps/v1
kind: Deployment
metadata:
  name: castline-clusterer
spec:
  replicas: 2
  minReadySeconds: 15 # Lets the group settle between the steps of a rollout.
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: &role {app.kubernetes.io/component: clusterer}
  template:
    metadata:
      labels: *role
    spec:
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: *role}
      initContainers:
        - name: topics
          image: castline
          args: [topics]
          envFrom:
            - configMapRef: {name: castline}
            - secretRef: {name: castline-kafka, optional: true}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: kafka-tls, mountPath: /etc/castline/kafka, readOnly: true}
      containers:
        - name: castline
          args: [serve, --role, clusterer]
          resources: # No role has a CPU limit: throttling would delay heartbeats and frames.
            requests: {cpu: "1", memory: 4Gi}
            limits: {memory: 4Gi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: castline-clusterer
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/component: clusterer}
