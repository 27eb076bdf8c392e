import { once } from "node:events";
import { connect, createServer } from "node:net";
import { afterTest } from "./cleanup.ts";

/** A loopback relay to a test database, which can be taken down, cut or silenced. */
export async function proxyDatabase(database, { onDone = afterTest } = {}) {
  const pairs = new Set();
  const state = { refusing: false, onClientData: undefined };
  const server = createServer((client) => {
    if (state.refusing) return client.destroy();
    const upstream = connect(database.writer.path);
    const pair = { silent: false, cut: () => [client, upstream].map((socket) => socket.destroy()) };
    pairs.add(pair);
    client.on("data", (chunk) => {
      state.onClientData?.(chunk, pair);
      if (!pair.silent) upstream.write(chunk);
    });
    upstream.on("data", (chunk) => pair.silent || client.write(chunk));
    for (const socket of [client, upstream]) {
      // A silent link does not pass on that one end has gone, either.
      socket.on("error", () => {}).on("close", () => pair.silent || (pairs.delete(pair) && pair.cut()));
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  const cutAll = () => [...pairs].map((pair) => pair.cut());
  onDone(() => {
    server.close();
    cutAll();
  });
  const url = (role) => `postgres://${database[role].user}@127.0.0.1:${port}/${database.name}`;
  return {
    ...database,
    writer: { url: url("writer") },
    reader: { url: url("reader") },
    env: { INDEXER_DATABASE_URL: url("writer"), API_DATABASE_URL: url("reader") },
    state,
    cutAll,
    silenceAll: () => [...pairs].map((pair) => Object.assign(pair, { silent: true })),
    setDown(down) {
      state.refusing = down;
      if (down) cutAll();
    },
  };
}
