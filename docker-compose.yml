name: lmde

x-app: &app
  build: .
  init: true
  restart: unless-stopped
  env_file:
    - {path: .env, required: false}
  environment:
    DATABASE_URL: postgres://lmde@database:5432/lmde
    LMDE_DATABASE_PASSWORD_FILE: /srv/secrets/secret-key
    REDIS_URL: redis://broker:6379/0
    LMDE_LOG_LEVEL: ${LMDE_LOG_LEVEL:-INFO}
  volumes:
    - data:/srv/data
    - storage:/srv/storage
    - secrets:/srv/secrets:ro

services:
  # Makes the database's password on the first start.
  secrets:
    build: .
    command: [python, -m, webapp.secret, /srv/secrets]
    network_mode: none
    volumes:
      - secrets:/srv/secrets

  database:
    image: postgres:15-bookworm
    user: postgres
    restart: unless-stopped
    environment:
      POSTGRES_USER: lmde
      POSTGRES_PASSWORD_FILE: /srv/secrets/secret-key
    volumes:
      - database:/var/lib/postgresql/data
      - secrets:/srv/secrets:ro
    networks: [private]
    depends_on:
      secrets: {condition: service_completed_successfully}
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -p, "5432", -U, lmde]
      interval: 5s
      retries: 12

  # It keeps nothing: the database knows every job, and lost messages are sent again.
  broker:
    image: redis:7-bookworm
    user: redis
    restart: unless-stopped
    command: [redis-server, --port, "6379", --save, ""]
    networks: [private]
    healthcheck:
      test: [CMD, redis-cli, -p, "6379", ping]
      interval: 5s

  # The only service that migrates.
  web:
    <<: *app
    command: [lmde, up, --host, 0.0.0.0, --port, "8000", --workers, "0"]
    ports:
      - 127.0.0.1:8000:8000
    networks: [default, private]
    depends_on:
      database: {condition: service_healthy}
      broker: {condition: service_healthy}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 5s
      start_period: 2m

  worker:
    <<: *app
    command: [lmde, worker, --workers, "1"]
    scale: 2
    networks: [private]
    depends_on:
      web: {condition: service_healthy}
    healthcheck:
      test: [CMD, python, -m, workers.health]
      interval: 30s
      start_period: 30s

networks:
  private:
    internal: true

volumes:
  data:
  storage:
  secrets:
  database:
