# Two images, `service` and `gpu-worker`. Build from the repository's root: see docs/operations/deployment.md.

# The full image has the compiler that hnswlib needs. Without HNSWLIB_NO_NATIVE it would build for this very processor.
FROM python:3.11-bookworm AS build
ENV HNSWLIB_NO_NATIVE=1 PATH=/opt/castline/bin:$PATH
WORKDIR /src
COPY pyproject.toml README.md LICENSE ./
COPY service service
COPY clients clients
RUN --mount=type=cache,target=/root/.cache/pip python -m venv /opt/castline && /opt/castline/bin/pip install .

# torch's wheels bring CUDA with them, so only the driver comes from the host.
FROM build AS build-gpu
RUN --mount=type=cache,target=/root/.cache/pip pip install ".[gpu]"

FROM build AS fetch
RUN castline pack fetch /pack

# `--build-context pack=DIR` puts another model pack in place of this stage, and skips the download.
FROM scratch AS pack
COPY --from=fetch /pack /

FROM python:3.11-slim-bookworm AS runtime
# SRT is received by this program, since PyAV's own FFmpeg lacks it.
RUN apt-get update && apt-get install -y --no-install-recommends ffmpeg && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /tmp castline && install -d -m 700 -o castline /data
COPY --from=pack --chmod=555 / /opt/pack
ENV PATH=/opt/castline/bin:$PATH PYTHONUNBUFFERED=1 ORT_DISABLE_TELEMETRY=1
ENV CASTLINE_HOST=0.0.0.0 CASTLINE_PORT=8080 CASTLINE_MODELS=/opt/pack
USER 10001:10001
EXPOSE 8080
ENTRYPOINT ["castline"]

FROM runtime AS gpu-worker
COPY --from=build-gpu /opt/castline /opt/castline
ENV CASTLINE_DEVICE=cuda NVIDIA_DRIVER_CAPABILITIES=compute,utility
# GKE mounts the host's driver here, and does not tell the loader.
ENV LD_LIBRARY_PATH=/usr/local/nvidia/lib64
CMD ["worker"]

FROM runtime AS service
COPY --from=build /opt/castline /opt/castline
CMD ["serve"]
