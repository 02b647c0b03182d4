# See docs/install.md.
services:
  hearthside:
    build: .
    env_file: .env
    init: true # reaps what MCP servers leave behind
    # Bounded, since Docker never pauses for more than a minute, and 1000 logins in a day reset the token.
    restart: on-failure:20
    # For a model server on the host, set OPENAI_BASE_URL=http://host.docker.internal:11434/v1 in .env. On Linux that
    # server must listen on Docker's bridge, usually as OLLAMA_HOST=172.17.0.1. 0.0.0.0 would open it to your network.
    extra_hosts: ["host.docker.internal:host-gateway"]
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

  # To use it, add these to .env and run `docker compose --profile postgres up -d`:
  #   POSTGRES_PASSWORD=letters-and-digits
  #   DATABASE_URL=postgresql://hearthside:letters-and-digits@postgres/hearthside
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
