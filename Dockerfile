FROM python:3.11-slim

# Add "local" for the embedded model, or "piper" (GPL) for speech.
ARG EXTRAS=web,postgres
RUN --mount=target=/source pip install --no-cache-dir --constraint /source/constraints.txt "/source[${EXTRAS}]"

RUN useradd --uid 1000 --create-home hearthside \
    && install -d -o hearthside -g hearthside /hearth /hearth/data /hearth/cache
USER 1000
WORKDIR /hearth
ENV HF_HOME=/hearth/cache/huggingface XDG_CACHE_HOME=/hearth/cache PYTHONUNBUFFERED=1
VOLUME ["/hearth/data", "/hearth/cache"]

ENTRYPOINT ["hearthside"]
CMD ["run"]
