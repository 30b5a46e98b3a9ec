# The kind and name of a patch with a target are ignored.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: users-of-the-database
spec:
  template:
    spec:
      containers:
        - name: castline
          volumeMounts:
            - {name: postgres-tls, mountPath: /etc/castline/postgres, readOnly: true}
      volumes:
        - name: postgres-tls
          secret: {secretName: castline-postgres-tls, optional: true, defaultMode: 0440}
