apiVersion: apps/v1
kind: Deployment
metadata:
  name: castline-gateway
spec:
  template:
    spec:
      containers:
        - name: castline
          resources: # It no longer keeps an archive in /tmp.
            requests: {ephemeral-storage: 1Gi}
            limits: {ephemeral-storage: 1Gi}
