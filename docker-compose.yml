# xixo's API and workers, on Postgres and Temporal. docs/deploying.md says how to start it.
name: xixo

x-xixo: &xixo
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 35s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file:
    - path: xixo.env
      required: false
  environment:
    DATABASE_URL: postgres://xixo:${XIXO_DB_PASSWORD:?put it in .env}@postgres/xixo
    TEMPORAL_ADDRESS: temporal:7233
    TEMPORAL_NAMESPACE: xixo
    XIXO_TEMPORAL_UI_URL: http://127.0.0.1:${XIXO_TEMPORAL_UI_PORT:-8233}
  volumes:
    - data:/data

x-temporal-setup: &temporal-setup
  image: temporalio/admin-tools:1.31.0
  restart: on-failure:10
  entrypoint: [/bin/sh]
  volumes:
    - ./temporal:/setup:ro

services:
  api:
    <<: *xixo
    command: [serve, --no-worker]
    ports:
      - 127.0.0.1:${PORT:-3000}:3000
    depends_on:
      postgres: { condition: service_healthy }
      temporal-namespace: { condition: service_completed_successfully }
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:3000/up').then(({ ok }) => process.exit(ok ? 0 : 1))"]
      interval: 10s
      start_period: 2m

  worker:
    <<: *xixo
    command: [worker]
    depends_on:
      api: { condition: service_healthy }

  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256m
    # Each xixo process opens up to 18 connections. The other two settings are those of the embedded Postgres.
    command: [postgres, -c, max_connections=300, -c, jit=off, -c, autovacuum_naptime=2]
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put it in .env}
      XIXO_DB_PASSWORD: ${XIXO_DB_PASSWORD:?put it in .env}
      TEMPORAL_DB_PASSWORD: ${TEMPORAL_DB_PASSWORD:?put it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
      - ./temporal/databases.sql:/docker-entrypoint-initdb.d/databases.sql:ro
    healthcheck:
      # Over TCP, on which it does not listen until its databases are made.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=postgres]
      interval: 5s
      start_period: 1m

  temporal-schema:
    <<: *temporal-setup
    command: [/setup/schema.sh]
    environment:
      SQL_PASSWORD: ${TEMPORAL_DB_PASSWORD:?put it in .env}
    depends_on:
      postgres: { condition: service_healthy }

  temporal:
    image: temporalio/server:1.31.0
    restart: unless-stopped
    environment:
      DB: postgres12
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: ${TEMPORAL_DB_PASSWORD:?put it in .env}
      BIND_ON_IP: 0.0.0.0
      LOG_LEVEL: warn
      DYNAMIC_CONFIG_FILE_PATH: /setup/dynamic-config.yaml
    volumes:
      - ./temporal:/setup:ro
    ports:
      - 127.0.0.1:${XIXO_TEMPORAL_PORT:-7233}:7233
    depends_on:
      temporal-schema: { condition: service_completed_successfully }
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "7233"]
      interval: 5s
      start_period: 1m

  temporal-namespace:
    <<: *temporal-setup
    command: [/setup/namespace.sh]
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_NAMESPACE: xixo
    depends_on:
      temporal: { condition: service_healthy }

  temporal-ui:
    image: temporalio/ui:2.49.1
    restart: unless-stopped
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_DEFAULT_NAMESPACE: xixo
      # It is served over plain HTTP, where a reset or a cancel would fail without this.
      TEMPORAL_CSRF_COOKIE_INSECURE: "true"
      TEMPORAL_NOTIFY_ON_NEW_VERSION: "false"
      TEMPORAL_DISABLE_NEWS_FETCH: "true"
    ports:
      - 127.0.0.1:${XIXO_TEMPORAL_UI_PORT:-8233}:8080
    depends_on:
      temporal: { condition: service_healthy }
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "8080"]
      interval: 10s

volumes:
  data:
  postgres:
