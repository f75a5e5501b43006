# A machine to develop simrun on. CI does not build this image. From the root of the checkout:
#
#   docker build -f .devcontainer/Dockerfile -t simrun-dev .
#   docker run --rm -it --gpus all -v "$PWD:/simrun" simrun-dev tools/test
#
# With --build-arg BASE=debian:12 it has no CUDA.
ARG BASE=nvidia/cuda:13.0.1-devel-ubuntu24.04
FROM ${BASE}

COPY pyproject.toml /opt/setup/
COPY tools/install-dependencies /opt/setup/tools/
COPY tools/setup /opt/setup/tools/setup
RUN /opt/setup/tools/install-dependencies build mpi test lint && rm -rf /var/lib/apt/lists/*
ENV PATH=/opt/setup/.venv/bin:$PATH

WORKDIR /simrun
