apiVersion: apps/v1
kind: Deployment
metadata:
  name: castline-gateway
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: &role {app.kubernetes.io/component: gateway}
  template:
    metadata:
      labels: *role
    spec:
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: *role}
      containers:
        - name: castline
          args: [serve, --role, gateway]
          env:
            - {name: CASTLINE_TOKENS, value: /etc/castline/tokens/tokens.toml}
          lifecycle:
            preStop:
              sleep: {seconds: 5} # Requests still arrive until every node has dropped this endpoint.
          resources: # Its temporary archive is a file in /tmp.
            requests: {cpu: 500m, memory: 1Gi, ephemeral-storage: 10Gi}
            limits: {memory: 1Gi, ephemeral-storage: 10Gi}
          volumeMounts:
            - {name: tokens, mountPath: /etc/castline/tokens, readOnly: true}
      volumes:
        - name: tokens
          secret:
            secretName: castline-tokens
            items: [{key: tokens.toml, path: tokens.toml}]
            defaultMode: 0440
---
apiVersion: v1
kind: Service
metadata:
  name: castline-gateway
spec:
  selector: {app.kubernetes.io/component: gateway}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: castline-gateway
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/component: gateway}
