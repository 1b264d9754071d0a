# One machine, with SQLite. The settings, the key and the database are in the volume.
#   docker compose -f deploy/compose.yaml run --rm upstander init
#   docker compose -f deploy/compose.yaml up -d
name: upstander

services:
  upstander:
    build: { context: .., dockerfile: deploy/Dockerfile }
    image: upstander
    pull_policy: build
    volumes: [data:/data]
    tmpfs: [/tmp]
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    init: true
    restart: unless-stopped
    stop_grace_period: 30s
    logging: { driver: local }

volumes:
  data:
