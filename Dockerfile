# Copied files keep the checkout's modes, which under umask 077 would shut the unprivileged users out. Hence each chmod.
FROM postgres:15.14-bookworm AS database

WORKDIR /docker-entrypoint-initdb.d
COPY sql/provision.sql sql/roles.sql ./
RUN chmod a+r provision.sql roles.sql
WORKDIR /

FROM oven/bun:1.5.0-slim AS service

WORKDIR /app
COPY package.json bun.lock bunfig.toml ./
RUN bun install --frozen-lockfile --production && mkdir /keys && chown bun:bun /keys
COPY sql sql
COPY src src
RUN chmod -R a+rX package.json bun.lock bunfig.toml sql src

# The file system is read-only, so the runtime has nowhere to cache.
ENV NODE_ENV=production BUN_RUNTIME_TRANSPILER_CACHE_PATH=0
USER bun
ENTRYPOINT ["bun", "src/cli/main.ts"]
CMD ["--help"]
