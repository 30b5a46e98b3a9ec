apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: castline-worker
spec:
  template:
    spec:
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      containers:
        - name: castline
          image: castline-gpu
          resources:
            requests: {cpu: "6", memory: 12Gi}
            limits: {memory: 12Gi, nvidia.com/gpu: 1}
