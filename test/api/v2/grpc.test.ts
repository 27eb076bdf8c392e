import { expect, test } from "bun:test";
import { once } from "node:events";
import { connect } from "node:http2";
import { connect as connectTcp } from "node:net";
import { gzipSync } from "node:zlib";
import { compressionAlgorithms, Metadata, status as Status } from "@grpc/grpc-js";
import { Registry } from "prom-client";
import { allocateCounters } from "../../../src/api/limits/counters.ts";
import { Limits } from "../../../src/api/limits/limits.ts";
import { Outcomes } from "../../../src/api/outcomes.ts";
import { serveGrpc } from "../../../src/api/v2/grpc.ts";
import { rpcMethodsOf } from "../../../src/api/v2/rpc-method.ts";
import { limitOptions } from "../../../src/config/limits.ts";
import { parseSettings } from "../../../src/config/settings.ts";
import { RequestError } from "../../../src/contract/errors.ts";
import {
  Health,
  HealthCheckResponse_ServingStatus as Serving,
} from "../../../src/generated/v2/grpc/health/v1/health_pb.ts";
import { ServerReflection } from "../../../src/generated/v2/grpc/reflection/v1/reflection_pb.ts";
import { SERVICES } from "../../../src/generated/v2/services.ts";
import { busyChain, databaseWith } from "../../support/chains.ts";
import { afterTest } from "../../support/cleanup.ts";
import { endingOf, frame, rawCalls } from "../../support/raw-grpc.ts";
import { startApi } from "../../support/services.ts";
import { rejection, until } from "../../support/tools.ts";
import { grpcClient, openStream } from "../../support/v2.ts";

const smallApi = async (env = {}) => startApi(await databaseWith(busyChain(30)), env);
const REFLECTION = { ":path": "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo" };
const LIST_SERVICES = { about: { case: "services", value: "" } };

/** The gRPC server alone, with the test's own handlers. */
async function serverOf(implementations, idleMs = undefined) {
  const limits = new Limits(limitOptions(parseSettings({})), allocateCounters());
  const guards = { limits, outcomes: new Outcomes(new Registry(), () => {}) };
  const rpcs = rpcMethodsOf(implementations, guards);
  const server = await serveGrpc({ host: "127.0.0.1", port: 0 }, "", rpcs, guards, idleMs);
  const stop = () => server[Symbol.asyncDispose]();
  afterTest(stop);
  return { grpcUrl: server.url, stop };
}

test("a call that fails before any reply is retried under a retry policy, and so is a stream", async () => {
  let attempts = 0;
  const thirdTime = (answer) => async () => {
    if (++attempts % 3 > 0) throw new RequestError("busy", "server busy");
    return answer;
  };
  const server = await serverOf({
    StatusService: { getBlockHeight: thirdTime({ height: 7n }) },
    AvailabilityService: { streamBlocks: thirdTime({ start: "7", batches: () => [] }) },
  });
  const retryPolicy = {
    maxAttempts: 3,
    initialBackoff: "0.01s",
    maxBackoff: "0.01s",
    backoffMultiplier: 1,
    retryableStatusCodes: ["UNAVAILABLE"],
  };
  const options = { "grpc.service_config": JSON.stringify({ methodConfig: [{ name: [{}], retryPolicy }] }) };
  expect((await grpcClient(server, SERVICES.StatusService, options).getBlockHeight({})).height).toBe(7n);
  const [headers] = await once(grpcClient(server, SERVICES.AvailabilityService, options).streamBlocks({}), "metadata");
  expect([headers.get("last-event-id"), attempts]).toEqual([["7"], 6]);
});

test("an error's message arrives as its text", async () => {
  const refusal = await rejection(grpcClient(await smallApi(), SERVICES.WalletService).getHistory({}));
  expect(refusal).toMatchObject({ code: Status.INVALID_ARGUMENT, details: "invalid account: it is required" });
  const getUptime = () => Promise.reject(new RequestError("invalid", 'é, 100%: "a/b"\n\ud800'));
  const odd = grpcClient(await serverOf({ StatusService: { getUptime } }), SERVICES.StatusService);
  expect((await rejection(odd.getUptime({}))).details).toBe('é, 100%: "a/b"\n\ufffd');
});

test("a stream ends at its grpc-timeout, and gives its place back", async () => {
  const api = await smallApi({ WALLET_API_MAX_STREAMS: "1" });
  const stream = grpcClient(api, SERVICES.AvailabilityService).streamBlocks({}, { deadline: Date.now() + 500 });
  expect((await rejection(stream.toArray())).code).toBe(Status.DEADLINE_EXCEEDED);
  // A client with no timer of its own shows that the server ends it.
  const headers = { ":path": "/wallet.v2.AvailabilityService/StreamBlocks", "grpc-timeout": "500m" };
  const open = rawCalls(api);
  await until(async () => (await endingOf(open(headers).end(frame([])))).code === Status.DEADLINE_EXCEEDED);
  await until(async () => (await openStream(api, "blocks")).status === 200);
});

test.each(["720H", "4294968S"])("a timeout of %s does not end a call", async (timeout) => {
  const getUptime = () => Bun.sleep(800).then(() => ({}));
  const open = rawCalls(await serverOf({ StatusService: { getUptime } }));
  const call = open({ ":path": "/wallet.v2.StatusService/GetUptime", "grpc-timeout": timeout });
  expect((await endingOf(call.end(frame([])))).code).toBe(Status.OK);
});

test("an unknown method, and a service that is off, are unimplemented", async () => {
  const api = await smallApi();
  const unknown = grpcClient(api, { ...SERVICES.StatusService, typeName: "no.Such" }).getUptime({});
  expect((await rejection(unknown)).code).toBe(Status.UNIMPLEMENTED);
  const off = grpcClient(api, SERVICES.ConfigService).getRuntimeConfig({});
  expect((await rejection(off)).code).toBe(Status.UNIMPLEMENTED);
});

test("compressed requests get the same answers, and the server names the compressions that it takes", async () => {
  const api = await smallApi();
  const expected = await grpcClient(api, SERVICES.WalletService).getHistory({ account: "user-1" });
  expect(expected.items.length).toBeGreaterThan(0);
  for (const algorithm of [compressionAlgorithms.gzip, compressionAlgorithms.deflate]) {
    const wallet = grpcClient(api, SERVICES.WalletService, { "grpc.default_compression_algorithm": algorithm });
    expect(await wallet.getHistory({ account: "user-1" })).toEqual(expected);
  }
  expect(await endingOf(rawCalls(api)({ "grpc-encoding": "snappy" }).end(frame([1, 2, 3], 1)))).toMatchObject({
    code: Status.UNIMPLEMENTED,
    "grpc-accept-encoding": "identity,deflate,gzip",
  });
});

test("health is outside the rate limit, knows the services, and tells a watcher of the shutdown", async () => {
  const api = await smallApi({ WALLET_API_RATE_RPS: "0.01", WALLET_API_RATE_BURST: "2" });
  const health = grpcClient(api, Health);
  const [known, unknown] = ["", "no.Such"].map((service) => health.watch({ service }));
  expect((await once(known, "data"))[0].status).toBe(Serving.SERVING);
  const stopped = Promise.all([once(known, "data"), once(known, "error")].map((event) => event.catch(() => [])));
  expect((await once(unknown, "data"))[0].status).toBe(Serving.SERVICE_UNKNOWN);
  for (const service of ["", "wallet.v2.WalletService"])
    expect((await health.check({ service })).status).toBe(Serving.SERVING);
  expect((await rejection(health.check({ service: "wallet.v2.ConfigService" }))).code).toBe(Status.NOT_FOUND);
  await api.stop();
  expect(await stopped).toMatchObject([[{ status: Serving.NOT_SERVING }], [{ code: Status.UNAVAILABLE }]]);
  expect((await rejection(health.check({}))).code).toBe(Status.UNAVAILABLE);
});

test("reflection answers under both of its names, and refuses an :authority that is no host", async () => {
  const api = await smallApi();
  const ask = (service, options = {}) =>
    grpcClient(api, service, options).serverReflectionInfo().end(LIST_SERVICES).toArray();
  const refusal = await rejection(ask(ServerReflection, { "grpc.default_authority": "[no" }));
  expect(refusal).toMatchObject({ code: Status.INVALID_ARGUMENT, details: expect.stringContaining(":authority") });
  for (const version of ["v1", "v1alpha"]) {
    const [{ content }] = await ask({ ...ServerReflection, typeName: `grpc.reflection.${version}.ServerReflection` });
    expect(content.value.services.map(({ name }) => name)).toContainValues([
      "wallet.v2.WalletService",
      Health.typeName,
    ]);
  }
});

test("a malformed call is refused with its cause, and the connection goes on", async () => {
  const open = rawCalls(await smallApi());
  const gzip = { "grpc-encoding": "gzip" };
  for (const [body, headers, code, cause] of [
    [Buffer.alloc(0), {}, Status.UNIMPLEMENTED, /no request message/],
    [frame([10, 1, 97]).subarray(0, 7), {}, Status.UNIMPLEMENTED, /no request message/],
    [Buffer.concat([frame([]), frame([])]), {}, Status.UNIMPLEMENTED, /second request message/],
    [Buffer.alloc(60_000), {}, Status.RESOURCE_EXHAUSTED, /too many messages/],
    [Buffer.alloc(60_000), REFLECTION, Status.RESOURCE_EXHAUSTED, /too many messages/],
    [frame(Buffer.alloc(2000)), REFLECTION, Status.INTERNAL, /deserializing/],
    [frame([10, 9]), {}, Status.INVALID_ARGUMENT, /invalid request/],
    [frame([]), {}, Status.INVALID_ARGUMENT, /account/],
    [frame(Buffer.alloc(65_537)), {}, Status.RESOURCE_EXHAUSTED, /larger than/],
    [frame(gzipSync(Buffer.alloc(200_000)), 1), gzip, Status.RESOURCE_EXHAUSTED, /larger than/],
    [frame([1, 2, 3], 1), gzip, Status.INTERNAL, /decompress/],
    [frame([1, 2, 3], 1), {}, Status.INVALID_ARGUMENT, /invalid request/],
  ]) {
    const ending = await endingOf(open(headers).end(body));
    expect([ending.code, decodeURI(ending["grpc-message"])]).toEqual([code, expect.stringMatching(cause)]);
  }
  expect((await once(open({ "content-type": "text/plain" }).end().resume(), "response"))[0][":status"]).toBe(415);
});

test("behind a trusted proxy, each gRPC client has its own rate", async () => {
  const env = { WALLET_API_TRUST_PROXY: "true", WALLET_API_RATE_RPS: "0.01", WALLET_API_RATE_BURST: "1" };
  const status = grpcClient(await smallApi(env), SERVICES.StatusService);
  const ask = (address) => status.getBlockHeight({}, Metadata.fromHttp2Headers({ "x-forwarded-for": address }));
  for (const address of ["203.0.113.1", "203.0.113.2"]) expect((await ask(address)).height).toBe(30n);
  expect((await rejection(ask("203.0.113.1"))).code).toBe(Status.RESOURCE_EXHAUSTED);
});

test("a request that never ends is cut off, whatever its method, and one that is reset at once does no harm", async () => {
  const api = await smallApi({ WALLET_API_REQUEST_TIMEOUT_MS: "1000" });
  const open = rawCalls(api);
  for (const headers of [{}, { ":method": "PUT" }, { ":path": "/no/such" }]) open(headers).end(frame([])).close(8);
  const calls = [{}, REFLECTION, { ":path": "/no/such" }, { "content-type": "text/plain" }].map(open);
  for (const call of calls) call.resume().write(frame([]));
  expect((await endingOf(calls[0])).code).toBe(Status.DEADLINE_EXCEEDED);
  await until(() => calls.every(({ closed }) => closed));
  expect((await grpcClient(api, SERVICES.StatusService).getBlockHeight({})).height).toBe(30n);
});

test("a connection without calls is closed, even one that never spoke, and one with an open call is kept", async () => {
  const server = await serverOf({}, 500);
  const busy = connect(server.grpcUrl);
  const call = busy.request({
    ":method": "POST",
    ":path": "/grpc.health.v1.Health/Watch",
    "content-type": "application/grpc",
  });
  await once(call.end(frame([])), "response");
  const [idle, silent] = [
    connect(server.grpcUrl),
    connectTcp(Number(new URL(server.grpcUrl).port), "127.0.0.1").resume(),
  ];
  await Promise.all([once(idle, "close"), once(silent, "close")]);
  expect(busy.closed || busy.destroyed).toBe(false);
  call.resume().close();
  await once(busy, "close");
});

test("a shutdown finishes the call in hand", async () => {
  const [asked, answer] = [Promise.withResolvers(), Promise.withResolvers()];
  const getBlockHeight = () => {
    asked.resolve();
    return answer.promise;
  };
  const server = await serverOf({ StatusService: { getBlockHeight } });
  const ask = () => grpcClient(server, SERVICES.StatusService).getBlockHeight({});
  const inHand = ask();
  await asked.promise;
  const stopped = server.stop();
  expect((await rejection(ask())).code).toBe(Status.UNAVAILABLE);
  answer.resolve({ height: 7n });
  expect((await inHand).height).toBe(7n);
  await stopped;
});
