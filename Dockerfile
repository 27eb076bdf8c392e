FROM oven/bun:1.5.0-slim

WORKDIR /app
COPY package.json bun.lock bunfig.toml ./
RUN bun install --frozen-lockfile --production && mkdir /keys && chown bun:bun /keys
COPY sql sql
COPY src src

# The file system is read-only, so the runtime has nowhere to cache.
ENV NODE_ENV=production BUN_RUNTIME_TRANSPILER_CACHE_PATH=0
USER bun
ENTRYPOINT ["bun", "src/cli/main.ts"]
CMD ["--help"]
