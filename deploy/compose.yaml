# A cluster on one machine. docs/deploying.md says which variables to set: none has a default.
name: voxkiln

x-voxkiln: &voxkiln
  image: voxkiln
  pull_policy: never
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    valkey: {condition: service_healthy}
    # Until the store answers, voxkiln exits and is started again.
    s3: {condition: service_started}

x-backend: &backend
  VOXKILN_JSON: "true"
  VOXKILN_REDIS: redis://:${VALKEY_PASSWORD:?set it to random hex digits}@valkey:6379
  VOXKILN_S3: http://s3:9000/voxkiln
  AWS_ACCESS_KEY_ID: ${S3_ACCESS_KEY:?set it to random hex digits}
  AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:?set it to random hex digits}

services:
  front:
    <<: *voxkiln
    build: {context: .., dockerfile: deploy/Dockerfile}
    command: [serve, --no-worker]
    environment:
      <<: *backend
      VOXKILN_TOKENS: /tokens
    configs: [tokens]
    ports: ["${PUBLISH:-127.0.0.1:7420}:7420"]
    mem_limit: 512m
    stop_grace_period: 20s

  worker:
    <<: *voxkiln
    command: [worker, --drain, 90s]
    environment:
      <<: *backend
      VOXKILN_METRICS_LISTEN: ":7421"
    scale: ${WORKERS:-2}
    mem_limit: ${WORKER_MEMORY:-4g}
    stop_grace_period: 2m

  valkey:
    image: valkey/valkey:8-alpine
    # The store holds the truth, so the queue needs no disk.
    command: [valkey-server, --requirepass, "${VALKEY_PASSWORD}", --save, "", --maxmemory-policy, noeviction]
    environment:
      REDISCLI_AUTH: ${VALKEY_PASSWORD}
    healthcheck:
      test: [CMD-SHELL, valkey-cli ping | grep -q PONG]
      interval: 5s
    restart: unless-stopped

  s3:
    image: ${S3_IMAGE:?name an image of MinIO, or of a server that is started the same way}
    command: [server, /data]
    environment:
      MINIO_ROOT_USER: ${S3_ACCESS_KEY}
      MINIO_ROOT_PASSWORD: ${S3_SECRET_KEY}
    volumes: ["store:/data"]
    restart: unless-stopped

configs:
  tokens:
    content: admin ${VOXKILN_TOKEN:?set it to random hex digits}

volumes:
  store:
