# One node with its own Postgres and NATS. Put catalog.yaml beside this file, and in .env put DATABASE_PASSWORD
# and the variables that the catalog names.
name: countersign

services:
  engine:
    build: {context: ../.., dockerfile: docs/deploy/Dockerfile}
    env_file: [.env]
    environment:
      COUNTERSIGN_CATALOG: /catalog.yaml
      COUNTERSIGN_DATABASE: postgres://countersign@postgres/countersign?sslmode=disable
      COUNTERSIGN_NATS: nats://nats:4222
      PGPASSWORD: ${DATABASE_PASSWORD:?}
    volumes:
      - ./catalog.yaml:/catalog.yaml:ro
      # This holds the key ring. Without it the database cannot be read.
      - engine:/data
    ports: ["127.0.0.1:8080:8080"]
    stop_grace_period: 1m
    restart: unless-stopped
    depends_on:
      postgres: {condition: service_healthy}
      nats: {condition: service_started}

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: countersign
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck: {test: [CMD, pg_isready, --host=127.0.0.1, --username=countersign], interval: 2s, retries: 30}
    restart: unless-stopped

  nats:
    image: nats:2
    command: [--jetstream, --store_dir=/data]
    volumes: ["nats:/data"]
    restart: unless-stopped

volumes: {engine: {}, postgres: {}, nats: {}}
