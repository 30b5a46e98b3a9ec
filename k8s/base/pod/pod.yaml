# What the pods of all roles share. The kind and name of a patch with a target are ignored.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-role
spec:
  template:
    spec:
      serviceAccountName: castline
      enableServiceLinks: false # They would arrive as CASTLINE_* variables, and be read as settings.
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: castline
          image: castline
          envFrom:
            - configMapRef: {name: castline}
            - secretRef: {name: castline-kafka, optional: true}
          ports:
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: kafka-tls, mountPath: /etc/castline/kafka, readOnly: true}
      volumes:
        - name: tmp
          emptyDir: {}
        - name: kafka-tls
          secret: {secretName: castline-kafka-tls, optional: true, defaultMode: 0440}
