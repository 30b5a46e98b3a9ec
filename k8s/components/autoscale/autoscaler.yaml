apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: castline-clusterer
  namespace: castline
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: castline-clusterer}
  minReplicas: 2
  maxReplicas: 2 # base/counts raises it to the number of partitions.
  metrics:
    - type: External
      external:
        metric: {name: castline_lag}
        target: {type: AverageValue, averageValue: "500"}
    # Lag is near zero whenever the pods keep up, however barely. This holds on to those that are needed.
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 70}
  # Every change rebalances the group, and lag grows during the restore. So wait that out, and move in few steps.
  behavior:
    scaleUp:
      stabilizationWindowSeconds: 120
      policies: [{type: Percent, value: 100, periodSeconds: 300}]
    scaleDown:
      stabilizationWindowSeconds: 900
      policies: [{type: Pods, value: 1, periodSeconds: 600}]
