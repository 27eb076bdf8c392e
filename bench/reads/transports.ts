// Clients that do little besides moving bytes, so that the server is the limit.
import { once } from "node:events";
import { connect } from "node:net";
import { create, fromBinary, fromJsonString, toBinary } from "@bufbuild/protobuf";
import { Client, credentials } from "@grpc/grpc-js";
import { EventPageSchema, GetHistoryRequestSchema } from "../../src/generated/v2/wallet/v2/wallet_pb.ts";

export interface Connection {
  /** The body's pieces. */
  ask(request: Buffer): Promise<Buffer[]>;
  close(): void;
}

async function http(url: string): Promise<Connection> {
  const socket = connect({ port: Number(new URL(url).port), host: "127.0.0.1", noDelay: true });
  await once(socket, "connect");
  let reply: PromiseWithResolvers<Buffer[]>;
  let [pieces, left]: [Buffer[], number] = [[], 0];
  socket.on("close", () => reply?.reject(new Error("the server closed the connection")));
  let partOfHead: Buffer | undefined;
  socket.on("data", (received: Buffer) => {
    const chunk = partOfHead ? Buffer.concat([partOfHead, received]) : received;
    let start = 0;
    if (pieces.length === 0) {
      const end = chunk.indexOf("\r\n\r\n");
      partOfHead = end < 0 ? chunk : undefined;
      if (partOfHead) return;
      start = end + 4;
      const length = /^HTTP\/1.1 200 .*content-length: (\d+)/is.exec(chunk.toString("latin1", 0, start))?.[1];
      if (!length) return reply.reject(new Error(`unexpected reply: ${chunk}`));
      left = Number(length);
    }
    pieces.push(chunk.subarray(start));
    left -= chunk.length - start;
    if (left === 0) reply.resolve(pieces);
  });
  return {
    ask(request) {
      [reply, pieces] = [Promise.withResolvers(), []];
      socket.write(request);
      return reply.promise;
    },
    close: () => socket.destroy(),
  };
}

async function grpc(url: string): Promise<Connection> {
  const client = new Client(new URL(url).host, credentials.createInsecure(), {
    "grpc.use_local_subchannel_pool": 1,
    "grpc.enable_http_proxy": 0,
    "grpc.enable_channelz": 0,
    "grpc.enable_retries": 0,
  });
  const same = (bytes: Buffer): Buffer => bytes;
  return {
    ask: (request) =>
      new Promise((resolve, reject) => {
        client.makeUnaryRequest("/wallet.v2.WalletService/GetHistory", same, same, request, (error, reply) =>
          error ? reject(error) : resolve([reply]),
        );
      }),
    close: () => client.close(),
  };
}

function pageAsJsonRpc(page) {
  const renamed = (message, schema) =>
    Object.fromEntries(schema.fields.map(({ name, localName }) => [name, message[localName] ?? null]));
  const { items, indexer } = EventPageSchema.field;
  return {
    ...renamed(page, EventPageSchema),
    items: page.items.map((item) => renamed(item, items.message)),
    indexer: renamed(page.indexer, indexer.message),
  };
}

/** Each decodes to JSON-RPC's shape. REST and gRPC ask only for pages. */
export const TRANSPORTS = {
  "JSON-RPC": {
    open: http,
    encode(method: string, params: object): Buffer {
      const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: `wallet_history.${method}`, params });
      return Buffer.from(
        `POST / HTTP/1.1\r\nhost: bench\r\ncontent-type: application/json\r\ncontent-length: ${body.length}\r\n\r\n${body}`,
      );
    },
    decode(body: Buffer) {
      const { result, error } = JSON.parse(body.toString());
      if (error) throw new Error(error.message);
      return result;
    },
  },
  REST: {
    open: http,
    encode: (_method: string, params): Buffer =>
      Buffer.from(`GET /v2/wallet/history?${new URLSearchParams(params)} HTTP/1.1\r\nhost: bench\r\n\r\n`),
    decode: (body: Buffer) => pageAsJsonRpc(fromJsonString(EventPageSchema, body.toString())),
  },
  gRPC: {
    open: grpc,
    encode: (_method: string, params: object): Buffer =>
      Buffer.from(toBinary(GetHistoryRequestSchema, create(GetHistoryRequestSchema, params))),
    decode: (body: Buffer) => pageAsJsonRpc(fromBinary(EventPageSchema, body)),
  },
};
