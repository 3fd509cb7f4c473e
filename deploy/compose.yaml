# Holistic, with PostgreSQL, a worker and a proxy that ends TLS. See docs/guide-operators.md.
name: holistic

x-holistic: &holistic
  build: ..
  # Every setting in this file reaches Holistic.
  env_file: .env
  environment:
    DATABASE_URL: postgres://holistic@db:5432/holistic
    PGPASSWORD: ${POSTGRES_PASSWORD:?Set it in deploy/.env}
    HOLISTIC_SECRET_KEY: ${HOLISTIC_SECRET_KEY:?Set it in deploy/.env}
    HOLISTIC_ALLOWED_HOSTS: ${HOLISTIC_DOMAIN:?Set it in deploy/.env}
    HOLISTIC_PUBLIC_URL: https://${HOLISTIC_DOMAIN}
    HOLISTIC_HTTPS: "on"
    # Only the proxy has a published port, and it replaces a client's X-Forwarded headers.
    HOLISTIC_TRUSTED_PROXY: "*"
  volumes:
    - data:/var/lib/holistic
    - models:/var/cache/holistic
  # It collects the processes that a killed cluster of workers leaves behind.
  init: true
  # Running jobs get 20 seconds to end.
  stop_grace_period: 35s
  restart: unless-stopped

services:
  db:
    image: postgres:17
    command: [postgres, -c, max_connections=200]
    environment:
      POSTGRES_USER: holistic
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # While it first sets itself up, the server listens on its socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, holistic]
      interval: 5s
      start_period: 1m
    shm_size: 256mb
    restart: unless-stopped

  web:
    <<: *holistic
    command: [holistic, serve, --host, 0.0.0.0, --port, "8004"]
    depends_on:
      db: {condition: service_healthy}
    healthcheck:
      test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:8004/healthz')"]
      interval: 10s
      # An upgrade migrates the database before the server listens.
      start_period: 30m

  worker:
    <<: *holistic
    command: [holistic, worker]
    depends_on:
      web: {condition: service_healthy}

  proxy:
    image: caddy:2
    environment:
      HOLISTIC_DOMAIN: ${HOLISTIC_DOMAIN}
    ports: ["80:80", "443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    depends_on: [web]
    restart: unless-stopped

volumes:
  certificates:
  data:
  database:
  models:
