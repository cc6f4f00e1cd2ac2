# A hub as seven containers, on PostgreSQL and RabbitMQ. See docs/running.md.

x-service: &service
  restart: unless-stopped
  environment:
    TENDRIL_DB_URL: jdbc:postgresql://postgres/tendril
    TENDRIL_DB_USER: tendril
    TENDRIL_OTLP_ENDPOINT: ${TENDRIL_OTLP_ENDPOINT:-}
    TENDRIL_OTLP_SAMPLING: ${TENDRIL_OTLP_SAMPLING:-1}
    TENDRIL_SEGMENTS_URL: ${TENDRIL_SEGMENTS_URL:-}
    TENDRIL_SEGMENTS_ENDPOINT: ${TENDRIL_SEGMENTS_ENDPOINT:-}
    TENDRIL_SEGMENTS_REGION: ${TENDRIL_SEGMENTS_REGION:-}
    TENDRIL_SEGMENTS_ACCESS_KEY: ${TENDRIL_SEGMENTS_ACCESS_KEY:-}
    TENDRIL_SEGMENTS_SECRET_KEY: ${TENDRIL_SEGMENTS_SECRET_KEY:-}
    TENDRIL_SEGMENTS_KEEP: ${TENDRIL_SEGMENTS_KEEP:-6h}
    TENDRIL_CACHE_SIZE: ${TENDRIL_CACHE_SIZE:-2GB}
    TENDRIL_CACHE_FOLDER: /var/cache/tendril
  volumes:
    - service-secrets:/run/secrets:ro
    # Shared, so that a purge also reaches what a removed container left in it.
    - cache:/var/cache/tendril
  depends_on:
    postgres: {condition: service_healthy}
    rabbitmq: {condition: service_healthy}
  read_only: true
  # DuckDB unpacks its native library there, and loads it.
  tmpfs: ["/tmp:exec"]
  cap_drop: [ALL]
  # Each reception is logged, and Docker's default driver keeps all until the disk is full.
  logging: {driver: local}

x-build: &build
  context: .
  dockerfile: infra/docker/service.Dockerfile

services:
  gateway:
    <<: *service
    build: {<<: *build, args: {SERVICE: gateway}}
    ports:
      - "${TENDRIL_BIND:-127.0.0.1}:${TENDRIL_PORT:-8080}:8080"
    volumes:
      - gateway-secrets:/run/secrets:ro
    healthcheck:
      test:
        - CMD
        - bash
        - -c
        - >-
          exec 3<>/dev/tcp/127.0.0.1/8080 &&
          printf 'GET /actuator/health/readiness HTTP/1.0\r\nHost: localhost\r\n\r\n' >&3 &&
          head -n 1 <&3 | grep -q ' 200'
      interval: 5s
      start_period: 3m

  ingest:
    <<: *service
    build: {<<: *build, args: {SERVICE: ingest}}

  filter:
    <<: *service
    build: {<<: *build, args: {SERVICE: filter}}

  lifelog:
    <<: *service
    build: {<<: *build, args: {SERVICE: lifelog}}

  view:
    <<: *service
    build: {<<: *build, args: {SERVICE: view}}

  query:
    <<: *service
    build: {<<: *build, args: {SERVICE: query}}

  notification:
    <<: *service
    build: {<<: *build, args: {SERVICE: notification}}

  postgres:
    build: {context: infra/docker, dockerfile: postgres.Dockerfile}
    restart: unless-stopped
    shm_size: 256m
    volumes:
      - postgres:/var/lib/postgresql
      - postgres-secrets:/run/secrets:ro
    depends_on:
      secrets: {condition: service_completed_successfully}

  rabbitmq:
    build: {context: infra/docker, dockerfile: rabbitmq.Dockerfile}
    restart: unless-stopped
    # RabbitMQ files its queues under its host's name, so a new container must have the same one.
    hostname: rabbitmq
    volumes:
      - rabbitmq:/var/lib/rabbitmq
      - rabbitmq-secrets:/run/secrets:ro
    depends_on:
      secrets: {condition: service_completed_successfully}

  secrets:
    # For its openssl; the database needs this image anyway.
    image: postgres:18
    entrypoint: [sh, /make-secrets.sh, /secrets]
    network_mode: none
    volumes:
      - ./infra/docker/make-secrets.sh:/make-secrets.sh:ro
      - secrets:/secrets/kept
      - postgres-secrets:/secrets/postgres
      - rabbitmq-secrets:/secrets/rabbitmq
      - service-secrets:/secrets/services
      - gateway-secrets:/secrets/gateway

volumes:
  cache:
  postgres:
  rabbitmq:
  secrets:
  postgres-secrets:
  rabbitmq-secrets:
  service-secrets:
  gateway-secrets:
