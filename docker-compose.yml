# A team's set-up on one machine: PostgreSQL, Temporal, its Web UI and workers. See docs/operating.md.
# Nothing here authenticates its users, so every port is on loopback.
name: oncely

x-database: &database
  POSTGRES_USER: oncely
  POSTGRES_PWD: &password ${ONCELY_DATABASE_PASSWORD:-oncely}
  POSTGRES_SEEDS: postgres
  DB: postgres12
  DB_PORT: "5432"

x-health: &health
  interval: 5s
  timeout: 5s
  retries: 30

services:
  postgres:
    image: postgres:16.9
    restart: unless-stopped
    environment:
      POSTGRES_USER: oncely
      POSTGRES_PASSWORD: *password
      POSTGRES_DB: oncely
    ports: ["127.0.0.1:5432:5432"]
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      <<: *health
      test: [CMD, pg_isready, --host=127.0.0.1, --username=oncely]

  # Makes or upgrades Temporal's two databases, and exits.
  schema:
    image: temporalio/admin-tools:1.31.0
    depends_on:
      postgres: { condition: service_healthy }
    environment:
      SQL_PASSWORD: *password
    entrypoint: [/bin/sh, -euc]
    command:
      - |
        for part in temporal visibility; do
          tool="temporal-sql-tool --plugin postgres12 --ep postgres -p 5432 -u oncely --db temporal"
          [ $$part = temporal ] || tool="$${tool}_visibility"
          $$tool create
          $$tool setup-schema -v 0.0
          $$tool update-schema -d /etc/temporal/schema/postgresql/v12/$$part/versioned
        done

  temporal:
    image: temporalio/server:1.31.0
    restart: unless-stopped
    depends_on:
      schema: { condition: service_completed_successfully }
    environment:
      <<: *database
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/oncely.yaml
    configs: [{ source: temporal, target: /etc/temporal/oncely.yaml }]
    ports: ["127.0.0.1:7233:7233"]
    healthcheck:
      <<: *health
      test: [CMD, nc, -z, localhost, "7233"]

  # Makes the namespace and the two columns of the Web UI's list, and exits.
  namespace:
    image: temporalio/admin-tools:1.31.0
    restart: on-failure:20
    depends_on:
      temporal: { condition: service_healthy }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    entrypoint: [/bin/sh, -euc]
    command:
      - |
        temporal operator namespace describe --namespace default ||
          temporal operator namespace create --namespace default --retention 8760h
        for attempt in $$(seq 30); do
          temporal operator search-attribute create --name OncelyState --type Keyword --name OncelySummary --type Keyword && exit
          sleep 1
        done
        exit 1

  # Any web page can use it while it runs, so it starts only when named: docker compose up --detach ui
  ui:
    profiles: [ui]
    image: temporalio/ui:2.49.1
    restart: unless-stopped
    depends_on:
      temporal: { condition: service_healthy }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    ports: ["127.0.0.1:8233:8080"]
    healthcheck:
      <<: *health
      test: [CMD, nc, -z, localhost, "8080"]

  # Scale it with: docker compose up --scale worker=3
  worker:
    build: .
    restart: unless-stopped
    depends_on:
      namespace: { condition: service_completed_successfully }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      ONCELY_DATABASE_URL: postgres://oncely@postgres/oncely
      PGPASSWORD: *password
      # Passed on from your shell, if they are set there.
      GH_TOKEN:
      GITEA_TOKEN:
      GITEA_URL:
    # Each replica gets a home of its own. It holds only copies of what is in the database.
    volumes: [/home/node/oncely]

configs:
  temporal:
    content: |
      history.transferProcessorMaxPollRPS: [{ value: 1000 }]
      system.enableActivityEagerExecution: [{ value: true }]

volumes:
  database:
