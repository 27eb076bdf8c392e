import { createClient } from "@connectrpc/connect";
import { createGrpcTransport, Http2SessionManager } from "@connectrpc/connect-node";
import { afterTest } from "./cleanup.ts";

export async function rest(api, path, init = {}) {
  const response = await fetch(`${api.url}/v2/${path}`, init);
  return { status: response.status, ...(await response.json()) };
}

export function grpcClient(api, service) {
  const sessionManager = new Http2SessionManager(api.grpcUrl);
  afterTest(() => sessionManager.abort());
  return createClient(service, createGrpcTransport({ baseUrl: api.grpcUrl, sessionManager }));
}

const ABSENT = "trx_id amount symbol vesting_amount vesting_symbol counterparty memo author permlink request_id".split(
  " ",
);

/** A v2 event, from either transport, in the JSON-RPC API's shape. */
export function asJsonRpc({ $typeName: _, ...event }) {
  const present = Object.entries(event).map(([name, value]) => [
    name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`),
    value,
  ]);
  return {
    block_seq: 0,
    op_in_trx: 0,
    virtual_op: 0,
    ...Object.fromEntries([...ABSENT.map((name) => [name, null]), ...present]),
  };
}

/** Collects a stream's frames as they come. */
export async function openStream(api, path, headers = {}, init = {}) {
  const hangUp = new AbortController();
  afterTest(() => hangUp.abort());
  const response = await fetch(`${api.url}/v2/availability/stream/${path}`, {
    ...init,
    headers,
    signal: hangUp.signal,
  });
  const stream = { status: response.status, frames: [], lastId: undefined, ended: false, close: () => hangUp.abort() };
  void (async () => {
    let text = "";
    for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
      const parts = (text + chunk).split("\n\n");
      text = parts.pop();
      for (const part of parts) {
        const { id, event, data } = Object.fromEntries(
          part.split("\n").map((line) => /^(\w*): (.*)/s.exec(line).slice(1)),
        );
        stream.lastId = id ?? stream.lastId;
        if (data) stream.frames.push({ type: event, ...JSON.parse(data) });
      }
    }
    stream.ended = true;
  })().catch(() => {});
  return stream;
}
