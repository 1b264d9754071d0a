# A gateway, two workers, PostgreSQL and NATS. Copy cluster.env.example to .env in this folder and fill it in.
#   docker compose -f deploy/compose.cluster.yaml up -d --scale worker=4
name: upstander-cluster

x-settings: &settings
  UPSTANDER_DATABASE_URL: postgresql://upstander:${POSTGRES_PASSWORD:?}@postgres/upstander
  UPSTANDER_NATS_URL: nats://upstander:${NATS_PASSWORD:?}@nats:4222
  UPSTANDER_SECRET_KEY: ${UPSTANDER_SECRET_KEY:?}
  UPSTANDER_TRAIN_ON_CONTENT: ${UPSTANDER_TRAIN_ON_CONTENT:-none}

x-service: &service
  restart: unless-stopped
  logging: { driver: local }

x-upstander: &upstander
  <<: *service
  build: { context: .., dockerfile: deploy/Dockerfile }
  pull_policy: build
  depends_on: [postgres, nats]
  tmpfs: [/tmp]
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  init: true
  stop_grace_period: 30s

services:
  gateway:
    <<: *upstander
    command: [run, --gateway]
    volumes: [gateway:/data]
    environment:
      <<: *settings
      UPSTANDER_DISCORD_TOKEN: ${UPSTANDER_DISCORD_TOKEN:-}
      UPSTANDER_TELEGRAM_TOKEN: ${UPSTANDER_TELEGRAM_TOKEN:-}
      UPSTANDER_TELEGRAM_WEBHOOK_URL: ${UPSTANDER_TELEGRAM_WEBHOOK_URL:-}
      UPSTANDER_TELEGRAM_WEBHOOK_SECRET: ${UPSTANDER_TELEGRAM_WEBHOOK_SECRET:-}
      UPSTANDER_TELEGRAM_WEBHOOK_LISTEN: 0.0.0.0:8443
    # For your HTTPS proxy on this machine, if Telegram is to use a webhook.
    ports: ["127.0.0.1:8443:8443"]

  worker:
    <<: *upstander
    command: [worker]
    environment: *settings
    deploy: { replicas: 2 }

  postgres:
    <<: *service
    image: postgres:15
    environment:
      POSTGRES_USER: upstander
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: [postgres:/var/lib/postgresql/data]

  nats:
    <<: *service
    image: nats:2.11
    command: [--config, /etc/nats.conf, --user, upstander, --pass, "${NATS_PASSWORD:?}"]
    configs: [{ source: nats, target: /etc/nats.conf }]
    volumes: [nats:/data]

configs:
  nats:
    # Telegram forgets an update once it is in the queue, so each is written through to the disk.
    content: |
      jetstream { store_dir: /data, sync_interval: always }

volumes:
  gateway:
  postgres:
  nats:
