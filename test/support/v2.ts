import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import { Client, credentials } from "@grpc/grpc-js";
import { afterTest } from "./cleanup.ts";

export async function rest(api, path, init = {}) {
  const response = await fetch(`${api.url}/v2/${path}`, init);
  return { status: response.status, ...(await response.json()) };
}

/** A grpc-js client on a connection of its own, and never through a proxy. */
export function grpcChannel(api, options = {}) {
  const client = new Client(new URL(api.grpcUrl).host, credentials.createInsecure(), {
    "grpc.enable_http_proxy": 0,
    "grpc.use_local_subchannel_pool": 1,
    "grpc.max_receive_message_length": -1,
    ...options,
  });
  afterTest(() => client.close());
  return client;
}

/** A function for each rpc. A unary one gives a promise; any other gives grpc-js's own stream. */
export function grpcClient(api, service, options = {}) {
  const client = grpcChannel(api, options);
  const callerOf = ({ name, methodKind, input, output }) => {
    const how = [
      `/${service.typeName}/${name}`,
      (request) => Buffer.from(toBinary(input, create(input, request))),
      (bytes) => fromBinary(output, bytes),
    ];
    return (...args) => {
      if (methodKind === "unary")
        return new Promise((resolve, reject) =>
          client.makeUnaryRequest(...how, ...args, (error, reply) => (error ? reject(error) : resolve(reply))),
        );
      const open = methodKind === "server_streaming" ? "makeServerStreamRequest" : "makeBidiStreamRequest";
      // Cancelling raises an error, which nobody may be reading by then.
      const stream = client[open](...how, ...args).on("error", () => {});
      afterTest(() => stream.cancel());
      return stream.on("close", () => stream.cancel());
    };
  };
  return Object.fromEntries(service.methods.map((method) => [method.localName, callerOf(method)]));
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
