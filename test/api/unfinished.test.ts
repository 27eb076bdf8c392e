import { expect, test } from "bun:test";
import { connect } from "node:net";
import { status as Status } from "@grpc/grpc-js";
import { MAX_UNFINISHED, UnfinishedRequests } from "../../src/api/limits/unfinished.ts";
import { SERVICES } from "../../src/generated/v2/services.ts";
import { busyChain, databaseWith } from "../support/chains.ts";
import { afterTest } from "../support/cleanup.ts";
import { endingOf, frame, rawCalls } from "../support/raw-grpc.ts";
import { startApi } from "../support/services.ts";
import { until } from "../support/tools.ts";
import { grpcClient } from "../support/v2.ts";

const EXTRA = 20;
const PART = frame(Buffer.alloc(2000)).subarray(0, 1000);

test("when there is no room, the client with the most unfinished requests gives way", () => {
  const unfinished = new UnfinishedRequests(3);
  const refused = [];
  const begin = (name) => unfinished.begin(name[0], () => refused.push(name));
  const [, leaveRefused, leave] = ["a1", "b1", "b2"].map(begin);
  expect(() => begin("b3")).toThrow("server busy");
  begin("c1");
  leaveRefused();
  begin("d1");
  expect(refused).toEqual(["b1", "a1"]);
  leave();
  begin("e1");
  expect(refused).toHaveLength(2);
});

function overHttp(path) {
  return (api, localAddress, onBusy) => {
    const socket = connect({ host: "127.0.0.1", port: Number(new URL(api.url).port), localAddress });
    afterTest(() => socket.destroy());
    socket.on("error", () => {}).on("data", (reply) => reply.includes("server busy") && onBusy());
    socket.write(`POST ${path} HTTP/1.1\r\nhost: test\r\ncontent-length: 2000\r\n\r\n{`);
  };
}

function overGrpc(api, localAddress, onBusy) {
  const call = rawCalls(api, localAddress)();
  call.write(PART);
  void endingOf(call).then(({ code }) => code === Status.UNAVAILABLE && onBusy());
}

const SENDERS = { gRPC: overGrpc, "JSON-RPC": overHttp("/"), REST: overHttp("/v2/availability/block-ranges") };

test.each(Object.keys(SENDERS).flatMap((transport) => [1, 250].map((clients) => [transport, clients])))(
  "unfinished requests on %s from %d clients are bounded, and another wallet is served",
  async (transport, clients) => {
    const api = await startApi(await databaseWith(busyChain(30)), { WALLET_API_REQUEST_TIMEOUT_MS: "60000" });
    let refused = 0;
    for (let sent = 0; sent < MAX_UNFINISHED + EXTRA; sent++)
      SENDERS[transport](api, `127.0.1.${1 + (sent % clients)}`, () => refused++);
    await until(() => refused >= EXTRA);
    expect(refused).toBe(EXTRA);
    expect((await api.call("get_status")).indexed_block).toBe(30);
    expect((await grpcClient(api, SERVICES.StatusService).getBlockHeight({})).height).toBe(30n);
  },
);
