# See docs/install.md.
services:
  hearthside:
    build: .
    env_file: .env
    init: true # reaps what MCP servers leave behind
    # Bounded, since Docker never pauses for more than a minute, and 1000 logins in a day reset the token.
    restart: on-failure:20
    extra_hosts: ["host.docker.internal:host-gateway"] # for a model server on the host
    # For the dashboard, set WEB_PORT, WEB_URL and WEB_HOST=0.0.0.0 in .env, and publish the port on the host's loopback:
    # ports: ["127.0.0.1:${WEB_PORT}:${WEB_PORT}"]
    volumes:
      - ./personas:/hearth/personas:ro
      - data:/hearth/data
      - cache:/hearth/cache
    depends_on:
      postgres:
        condition: service_healthy
        required: false

  postgres:
    image: postgres:15
    profiles: [postgres]
    restart: unless-stopped
    environment:
      POSTGRES_USER: hearthside
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-} # it refuses to start without one
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=hearthside]
      interval: 5s
      retries: 12

volumes:
  data:
  cache:
  postgres:
