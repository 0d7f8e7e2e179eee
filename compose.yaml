# A world, its standby and their Postgres. docs/installing.md says how to use it.
name: oldgrowth

x-server: &server
  image: oldgrowth
  build: .
  # Whichever starts first is the writer. The other takes over its ports when it is gone.
  command: [serve, "${WORLD:-woodland}", --standby, --host, 0.0.0.0]
  network_mode: service:doors
  environment:
    OLDGROWTH_DATABASE_URL: postgresql://oldgrowth@postgres/oldgrowth
    PGPASSWORD: ${POSTGRES_PASSWORD:?choose one, and put POSTGRES_PASSWORD=... in a file named .env}
  volumes:
    - files:/var/lib/oldgrowth
    - ./worlds:/worlds:ro
  depends_on:
    postgres:
      condition: service_healthy
  init: true
  restart: unless-stopped
  stop_grace_period: 40s
  ulimits:
    nofile: 16384

services:
  server: *server
  standby: *server

  # It only holds the ports, so that they stay open while either server restarts.
  doors:
    image: debian:bookworm-slim
    command: [sleep, infinity]
    user: nobody
    init: true
    restart: unless-stopped
    ports:
      - ${LISTEN:-127.0.0.1}:4000-4002:4000-4002

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: oldgrowth
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - history:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, which is closed until the first start has made the database.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, oldgrowth]
      interval: 2s
      retries: 60
    restart: unless-stopped
    shm_size: 256mb

volumes:
  history:
  files:
