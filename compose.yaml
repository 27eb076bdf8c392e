# Settings come from .env beside this file. Each service names those that it gets, so no secret reaches another role.
name: blurt-wallet-indexer

# Docker refuses a CPU limit above the number of cores, so no default is above 1.
x-hardened: &hardened
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  pids_limit: 256
  restart: unless-stopped
  logging:
    driver: local

x-service: &service
  <<: *hardened
  image: blurt-wallet-indexer:${WALLET_IMAGE_TAG:-0.3.0}
  pull_policy: never
  user: "1000:1000"
  init: true
  stop_grace_period: 40s
  # Both names are the Docker host, so the default BLURT_RPC_URL reaches a node that runs there.
  extra_hosts: ["blurtd:host-gateway", "host.docker.internal:host-gateway"]
  depends_on:
    postgres:
      condition: service_healthy

x-check: &check
  interval: 15s
  timeout: 10s
  retries: 3
  start_period: 30s

x-common-settings: &common-settings
  BLURT_RPC_URL: ${BLURT_RPC_URL:-http://blurtd:8091}
  BLURT_RPC_TIMEOUT_MS:
  LOG_LEVEL:

x-database-settings: &database-settings
  DB_BIND_HOST: postgres
  DB_BIND_PORT: "5432"
  POSTGRES_DB: ${POSTGRES_DB:-wallet}

x-writer-settings: &writer-settings
  <<: [*common-settings, *database-settings]
  WALLET_WRITER_PASSWORD: ${WALLET_WRITER_PASSWORD:?set it in .env}
  INDEXER_DATABASE_URL:
  INDEXER_DATABASE_TIMEOUT_MS:
  BLURT_RPC_PUBLIC_RPS:

x-loading-settings: &loading-settings
  BACKFILL_RPC_URLS:
  BACKFILL_RPC_TIMEOUT_MS:
  BACKFILL_SHARD_SIZE:
  BACKFILL_BATCH_SIZE:
  BACKFILL_WORKERS:
  BACKFILL_GIVE_UP_MS:

x-limit-settings: &limit-settings
  WALLET_API_REQUEST_TIMEOUT_MS:
  WALLET_API_RATE_RPS:
  WALLET_API_RATE_BURST:
  WALLET_API_MAX_INFLIGHT:
  WALLET_API_MAX_STREAMS:
  WALLET_API_MAX_STREAMS_PER_CLIENT:
  WALLET_API_TRUST_PROXY:
  WALLET_API_TRUSTED_PROXY_HOPS:
  WALLET_API_ALLOWED_ORIGINS:

services:
  postgres:
    <<: *hardened
    # PostgreSQL with the scripts that provision the roles. Mounted from the checkout, they might be unreadable to it.
    image: blurt-wallet-indexer-postgres:${WALLET_IMAGE_TAG:-0.3.0}
    pull_policy: never
    build: { context: ., target: database }
    user: "999:999"
    command: [postgres, -c, shared_buffers=512MB, -c, max_wal_size=4GB, -c, jit=off]
    environment:
      POSTGRES_USER: ${POSTGRES_USER:-postgres}
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
      POSTGRES_DB: ${POSTGRES_DB:-wallet}
      POSTGRES_INITDB_ARGS: --encoding=UTF8 --locale=C --data-checksums --auth-host=scram-sha-256
      WALLET_WRITER_PASSWORD: ${WALLET_WRITER_PASSWORD:?set it in .env}
      WALLET_API_READER_PASSWORD: ${WALLET_API_READER_PASSWORD:?set it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    tmpfs: [/tmp, "/var/run/postgresql:uid=999,gid=999"]
    shm_size: 256m
    ports: ["${DB_BIND_HOST:-127.0.0.1}:${DB_BIND_PORT:-5432}:5432"]
    mem_limit: ${POSTGRES_MEMORY:-2g}
    cpus: ${POSTGRES_CPUS:-1}
    stop_grace_period: 2m
    healthcheck:
      <<: *check
      interval: 5s
      # TCP is closed during the first start. If that fails, the next one opens it without provisioning the roles.
      test:
        - CMD-SHELL
        - >-
          pg_isready -h 127.0.0.1 && psql -X -U "$$POSTGRES_USER" -d "$$POSTGRES_DB"
          -c "select 'wallet_writer'::regrole, 'wallet_api_reader'::regrole"

  wallet-indexer:
    <<: *service
    # The other services run this image too.
    build: { context: ., target: service }
    command: [indexer]
    environment:
      <<: [*writer-settings, *loading-settings]
      INDEXER_HEALTH_ADDR: ${INDEXER_HEALTH_ADDR-127.0.0.1:8091}
      INDEXER_METRICS_ADDR: 0.0.0.0:9464
      INDEXER_START_BLOCK:
      INDEXER_TRAIL_BLOCKS:
      INDEXER_TARGET_IRREVERSIBLE:
      INDEXER_MAX_FORK_DEPTH:
      INDEXER_POLL_INTERVAL_MS:
      INDEXER_HEALTH_MAX_STALL_MS:
      LEDGER_ENABLED:
      LEDGER_GENESIS_FILE: ${LEDGER_GENESIS_FILE:+/genesis.json}
      PROOF_KEY_FILE: /keys/proof-key
      PROOF_SEALING:
      PROOF_SEGMENT_BLOCKS:
      PROOF_KEPT_CHECKPOINTS:
      PROOF_TRUSTED_KEYS:
      PROOF_THRESHOLD:
      PROOF_CHAIN_ID:
      CATCHUP_PEER_URLS:
    volumes: ["keys:/keys"]
    configs: [{ source: genesis, target: /genesis.json }]
    ports: ["127.0.0.1:9464:9464"]
    mem_limit: ${INDEXER_MEMORY:-1g}
    cpus: ${INDEXER_CPUS:-1}
    healthcheck:
      <<: *check
      test:
        [
          CMD,
          bun,
          -e,
          "const at = process.env.INDEXER_HEALTH_ADDR; if (at && !(await fetch('http://' + at)).ok) process.exit(1)",
        ]

  wallet-api:
    <<: *service
    command: [api]
    environment:
      <<: [*common-settings, *database-settings, *limit-settings]
      WALLET_API_READER_PASSWORD: ${WALLET_API_READER_PASSWORD:?set it in .env}
      API_DATABASE_URL:
      API_BIND_HOST: 0.0.0.0
      API_BIND_PORT: "8090"
      GRPC_BIND_HOST: 0.0.0.0
      GRPC_BIND_PORT: "8092"
      WALLET_API_METRICS_ADDR: 0.0.0.0:9465
      WALLET_API_DEFAULT_LIMIT:
      WALLET_API_MAX_LIMIT:
      WALLET_API_MAX_RANGE_DAYS:
      WALLET_API_ALLOW_PARTIAL:
      WALLET_API_STATEMENT_TIMEOUT_MS:
      WALLET_API_DB_MAX_CONNS:
      WALLET_API_THREADS:
      WALLET_API_CACHE_MB:
      WALLET_API_ENABLE_CONFIG:
      WALLET_API_ENABLE_DATABASE:
    ports:
      - "${API_BIND_HOST:-127.0.0.1}:${API_BIND_PORT:-8090}:8090"
      - "${GRPC_BIND_HOST:-127.0.0.1}:${GRPC_BIND_PORT:-8092}:8092"
      - "127.0.0.1:9465:9465"
    mem_limit: ${API_MEMORY:-768m}
    cpus: ${API_CPUS:-1}
    healthcheck:
      <<: *check
      test:
        [
          CMD,
          bun,
          -e,
          "if (!(await fetch('http://127.0.0.1:' + process.env.API_BIND_PORT + '/health')).ok) process.exit(1)",
        ]

  wallet-backfill:
    <<: *service
    profiles: [backfill]
    command: [backfill]
    restart: on-failure:10
    environment:
      <<: [*writer-settings, *loading-settings]
      BACKFILL_METRICS_ADDR: 0.0.0.0:9466
      BACKFILL_START_BLOCK:
      BACKFILL_END_BLOCK:
    ports: ["127.0.0.1:9466:9466"]
    mem_limit: ${BACKFILL_MEMORY:-1500m}
    cpus: ${BACKFILL_CPUS:-1}
    healthcheck:
      <<: *check
      test:
        [
          CMD,
          bun,
          -e,
          "if (!(await fetch('http://' + process.env.BACKFILL_METRICS_ADDR.replace('0.0.0.0', '127.0.0.1') + '/metrics')).ok) process.exit(1)",
        ]

  wallet-relay:
    <<: *service
    profiles: [relay]
    command: [relay]
    depends_on: {}
    # Not the network that the database is on.
    networks: [relay]
    environment:
      <<: [*common-settings, *limit-settings]
      RELAY_BIND_HOST: 0.0.0.0
      RELAY_BIND_PORT: "8095"
      RELAY_GRPC_PORT:
    ports:
      - "${RELAY_BIND_HOST:-127.0.0.1}:${RELAY_BIND_PORT:-8095}:8095"
      # Compose has no optional port. Without the setting this is a free port of Docker's choice, with nothing behind it.
      - "${RELAY_BIND_HOST:-127.0.0.1}:${RELAY_GRPC_PORT:-}:${RELAY_GRPC_PORT:-8096}"
    mem_limit: 256m
    cpus: 0.5
    healthcheck:
      <<: *check
      test:
        [
          CMD,
          bun,
          -e,
          "if (!(await fetch('http://127.0.0.1:' + process.env.RELAY_BIND_PORT + '/health')).ok) process.exit(1)",
        ]

# Compose has no optional mount. Without the setting this is an empty file that nothing reads.
configs:
  genesis:
    file: ${LEDGER_GENESIS_FILE:-/dev/null}

networks:
  relay:

volumes:
  database:
  keys:
