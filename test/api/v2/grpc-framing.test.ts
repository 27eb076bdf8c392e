import { expect, test } from "bun:test";
import { once } from "node:events";
import { connect } from "node:http2";
import { gzipSync } from "node:zlib";
import { Code, createClient } from "@connectrpc/connect";
import { compressionBrotli, compressionGzip, createGrpcTransport, Http2SessionManager } from "@connectrpc/connect-node";
import { SERVICES } from "../../../src/generated/v2/services.ts";
import { busyChain, databaseWith } from "../../support/chains.ts";
import { afterTest } from "../../support/cleanup.ts";
import { startApi } from "../../support/services.ts";
import { grpcClient } from "../../support/v2.ts";

const smallApi = async (env = {}) => startApi(await databaseWith(busyChain(30)), env);

function frame(message, flags = 0) {
  const bytes = Buffer.concat([Buffer.from([flags, 0, 0, 0, 0]), Buffer.from(message)]);
  bytes.writeUInt32BE(message.length, 1);
  return bytes;
}

function rawCalls(api) {
  const session = connect(api.grpcUrl);
  afterTest(() => session.destroy());
  const usual = {
    ":method": "POST",
    ":path": "/wallet.v2.WalletService/GetHistory",
    "content-type": "application/grpc",
  };
  return (headers = {}) => session.request({ ...usual, ...headers }).on("error", () => {});
}

test("compressed requests and JSON messages get the same answers", async () => {
  const api = await smallApi();
  const expected = await grpcClient(api, SERVICES.WalletService).getHistory({ account: "user-1" });
  expect(expected.items.length).toBeGreaterThan(0);
  const sessionManager = new Http2SessionManager(api.grpcUrl);
  afterTest(() => sessionManager.abort());
  for (const options of [
    { sendCompression: compressionGzip, compressMinBytes: 0 },
    { sendCompression: compressionBrotli, compressMinBytes: 0 },
    { useBinaryFormat: false },
  ]) {
    const transport = createGrpcTransport({ baseUrl: api.grpcUrl, sessionManager, ...options });
    expect(await createClient(SERVICES.WalletService, transport).getHistory({ account: "user-1" })).toEqual(expected);
  }
});

test("a malformed call is refused with its cause, and the connection goes on", async () => {
  const open = rawCalls(await smallApi());
  const gzip = { "grpc-encoding": "gzip" };
  for (const [body, headers, code, cause] of [
    [Buffer.alloc(0), {}, Code.InvalidArgument, /exactly one message/],
    [frame([10, 1, 97]).subarray(0, 7), {}, Code.InvalidArgument, /exactly one message/],
    [Buffer.concat([frame([]), frame([])]), {}, Code.InvalidArgument, /exactly one message/],
    [frame([10, 9]), {}, Code.InvalidArgument, /invalid request/],
    [frame([]), {}, Code.InvalidArgument, /account/],
    [frame(Buffer.alloc(200_000)), {}, Code.ResourceExhausted, /larger than/],
    [frame(gzipSync(Buffer.alloc(200_000)), 1), gzip, Code.ResourceExhausted, /larger than/],
    [frame([1, 2, 3], 1), gzip, Code.InvalidArgument, /invalid request/],
    [frame([1, 2, 3], 1), {}, Code.InvalidArgument, /needs a grpc-encoding/],
    [frame([1, 2, 3], 1), { "grpc-encoding": "snappy" }, Code.Unimplemented, /gzip, br/],
  ]) {
    const [trailers] = await once(open(headers).end(body).resume(), "trailers");
    expect([Number(trailers["grpc-status"]), decodeURIComponent(trailers["grpc-message"])]).toEqual([
      code,
      expect.stringMatching(cause),
    ]);
  }
  for (const [headers, status] of [
    [{ ":method": "PUT" }, 405],
    [{ "content-type": "text/plain" }, 415],
    [{ "content-type": "application/GRPC" }, 200],
    [{ "content-type": "application/grpc+json; charset=utf-8" }, 200],
    [{ ":path": "/no/such" }, 404],
  ])
    expect((await once(open(headers).end().resume(), "response"))[0][":status"]).toBe(status);
});

test("a request that never ends is cancelled, and one that is reset at once does no harm", async () => {
  const api = await smallApi({ WALLET_API_REQUEST_TIMEOUT_MS: "1000" });
  const open = rawCalls(api);
  for (const headers of [{}, { ":method": "PUT" }, { ":path": "/no/such" }]) open(headers).end(frame([])).close(8);
  const unfinished = open().resume();
  unfinished.write(frame([]));
  await new Promise((resolve) => unfinished.on("close", resolve));
  expect((await grpcClient(api, SERVICES.StatusService).getBlockHeight({})).height).toBe(30n);
});
