# A gateway and a worker on a Temporal cluster. Copy .env.example to .env, fill it in, and run
# `docker compose up -d --build`. See docs/deploy.md.
name: longthread

x-longthread: &longthread
  build:
    context: .
    args:
      AGENT: ${AGENT:-kiro}
  env_file: .env
  environment:
    LONGTHREAD_SIGNING_KEY: ${LONGTHREAD_SIGNING_KEY:?Add it to .env. Make one with openssl rand -hex 32}
    POSTGRES_PASSWORD: ''
  configs:
    - source: settings
      target: /etc/longthread/config.toml
  depends_on:
    temporal-namespace:
      condition: service_completed_successfully
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']
  # [pool] drain_secs, and time to hand over what is still running.
  stop_grace_period: 45s
  restart: unless-stopped

x-temporal-tools: &temporal-tools
  image: temporalio/admin-tools:1.32.0
  volumes: ['./deploy/compose:/setup:ro']
  restart: on-failure:5

services:
  gateway:
    <<: *longthread
    command: [gateway]
    volumes: ['gateway:/home/agent']
    ports: ['127.0.0.1:8420:8420']

  worker:
    <<: *longthread
    command: [worker]
    volumes: ['agent-home:/home/agent']
    ports: ['127.0.0.1:8421:8420']

  postgres:
    image: postgres:18.6
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: &password ${POSTGRES_PASSWORD:?Add it to .env. Make one with openssl rand -hex 32}
    volumes: ['postgres:/var/lib/postgresql']
    networks: [database]
    healthcheck:
      # Over TCP, because the server that sets up a new database answers on its socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=temporal]
      interval: 3s
      retries: 40
    restart: unless-stopped

  temporal-schema:
    <<: *temporal-tools
    command: [sh, /setup/schema.sh]
    environment:
      SQL_PLUGIN: postgres12
      SQL_HOST: postgres
      SQL_PORT: 5432
      SQL_USER: temporal
      SQL_PASSWORD: *password
    networks: [database]
    depends_on:
      postgres:
        condition: service_healthy

  temporal:
    image: temporalio/server:1.32.0
    # https://github.com/temporalio/temporal/blob/main/common/config/config_template_embedded.yaml
    environment:
      DB: postgres12
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: *password
      BIND_ON_IP: 0.0.0.0
      # All of its services are in this container, whose own address changes with every start.
      TEMPORAL_BROADCAST_ADDRESS: 127.0.0.1
      # This cannot be changed once the database exists.
      NUM_HISTORY_SHARDS: 16
      DYNAMIC_CONFIG_FILE_PATH: /setup/dynamic-config.yaml
      LOG_LEVEL: warn
    volumes: ['./deploy/compose:/setup:ro']
    networks: [default, database]
    depends_on:
      temporal-schema:
        condition: service_completed_successfully
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, '7233']
      interval: 3s
      retries: 40
    restart: unless-stopped

  temporal-namespace:
    <<: *temporal-tools
    command: [sh, /setup/namespace.sh]
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    depends_on:
      temporal:
        condition: service_healthy

  temporal-ui:
    image: temporalio/ui:2.54.1
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_DISABLE_NEWS_FETCH: 'true'
    ports: ['127.0.0.1:8233:8080']
    depends_on:
      temporal:
        condition: service_healthy
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, '8080']
    restart: unless-stopped

networks:
  # The agent has no route to PostgreSQL.
  database:
    internal: true

volumes:
  agent-home:
  gateway:
  postgres:

configs:
  # config.toml: any key of docs/settings.md can go here. The agent can read it, so write a secret
  # as $${NAME}, which longthread fills in, and not as ${NAME}, which Compose does.
  settings:
    content: |
      [discord]
      # With a token, `false` becomes a comment.
      enabled = ${DISCORD_BOT_TOKEN:+true #} false
      bot_token = "$${DISCORD_BOT_TOKEN}"
      allowed_users = [${DISCORD_ALLOWED_USERS:-}]
      allowed_channels = [${DISCORD_ALLOWED_CHANNELS:-}]

      [slack]
      enabled = ${SLACK_BOT_TOKEN:+true #} false
      bot_token = "$${SLACK_BOT_TOKEN}"
      app_token = "$${SLACK_APP_TOKEN}"
      allowed_users = [${SLACK_ALLOWED_USERS:-}]
      allowed_channels = [${SLACK_ALLOWED_CHANNELS:-}]

      [agent]
      preset = "${AGENT:-kiro}"
      permissions = "${AGENT_PERMISSIONS:-ask}"
      working_dir = "/home/agent"
      confine = "off"

      [temporal]
      address = "temporal:7233"
      signing_key = "$${LONGTHREAD_SIGNING_KEY}"

      [http]
      host = "0.0.0.0"
      port = 8420
      console = false
