# The board and its PostgreSQL. Settings go in .env beside this file: see docs/guides/operating.md.
#
#   echo "POSTGRES_PASSWORD=$(openssl rand -hex 24)" >> .env
#   docker compose up --detach --wait && docker compose logs board
name: raceboard

x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local

services:
  board:
    <<: *confined
    build: .
    init: true
    env_file:
      - path: .env
        required: false
    environment:
      # The password stays out of the URL, where characters such as @ and / would need escaping.
      DATABASE_URL: postgresql://raceboard@db:5432/raceboard
      PGPASSWORD: &password ${POSTGRES_PASSWORD:?choose one and put it in .env}
      XDG_STATE_HOME: /tmp
    ports:
      - ${RACEBOARD_PUBLISH:-127.0.0.1:3000}:3000
    tmpfs: [/tmp]
    # Longer than the board's own limit for stopping, 20 seconds unless it is set otherwise.
    stop_grace_period: 30s
    # The image brings its health check.
    depends_on:
      db:
        condition: service_healthy

  db:
    <<: *confined
    image: postgres:17-bookworm
    user: postgres
    environment:
      POSTGRES_USER: raceboard
      POSTGRES_DB: raceboard
      POSTGRES_PASSWORD: *password
    volumes:
      - database:/var/lib/postgresql/data
    tmpfs: ["/tmp", "/var/run/postgresql:mode=1777"]
    shm_size: 256mb
    stop_grace_period: 1m
    healthcheck:
      # Over TCP, because the server that sets up a new volume answers on the socket too.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, raceboard]
      interval: 5s
      timeout: 5s
      start_period: 2m

volumes:
  database:
