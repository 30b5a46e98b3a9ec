# On top of compose.yaml: the worker on an NVIDIA GPU.
services:
  worker:
    image: castline-gpu
    build: {context: .., dockerfile: deploy/Dockerfile, target: gpu-worker}
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]
