# A site has one directory. A second does no harm, since only one can commit, but it would take no work off the first.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: castline-directory
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: &role {app.kubernetes.io/component: directory}
  template:
    metadata:
      labels: *role
    spec:
      containers:
        - name: castline
          args: [serve, --role, directory]
          env: # The folder, and not the file in it: without the Secret it is empty, which stands for no webhooks.
            - {name: CASTLINE_WEBHOOKS, value: /etc/castline/webhooks}
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 2Gi}
          volumeMounts:
            - {name: webhooks, mountPath: /etc/castline/webhooks, readOnly: true}
      volumes:
        - name: webhooks
          secret: {secretName: castline-webhooks, optional: true, defaultMode: 0440}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: castline-directory
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/component: directory}
