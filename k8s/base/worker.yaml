# Which replica watches a source depends on their number M, so pods that disagree about M would watch some twice.
# Hence M is in the selector, which cannot change: the API server refuses to roll from one count to another.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: castline-worker
spec:
  replicas: 1
  serviceName: castline-worker
  podManagementPolicy: Parallel
  selector:
    matchLabels: &role
      app.kubernetes.io/component: worker
      castline/workers: copied-from-replicas
  template:
    metadata:
      labels: *role
    spec:
      containers:
        - name: castline
          args: [worker, --sources, /etc/castline/sources] # The folder stands for its sources.toml.
          env:
            - name: CASTLINE_REPLICA
              valueFrom: {fieldRef: {fieldPath: "metadata.labels['apps.kubernetes.io/pod-index']"}}
            - name: CASTLINE_REPLICAS
              valueFrom: {fieldRef: {fieldPath: "metadata.labels['castline/workers']"}}
          resources:
            requests: {cpu: "2", memory: 2Gi}
            limits: {memory: 2Gi}
          volumeMounts: # With a subPath, the file would not follow its Secret.
            - {name: sources, mountPath: /etc/castline/sources, readOnly: true}
      volumes:
        - name: sources
          secret: {secretName: castline-sources, defaultMode: 0440}
---
apiVersion: v1
kind: Service
metadata:
  name: castline-worker
spec:
  clusterIP: None
  selector: {app.kubernetes.io/component: worker}
  ports:
    - {name: http, port: 8080, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: castline-worker
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/component: worker}
