import { expect, test } from "bun:test";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { status as Status } from "@grpc/grpc-js";
import { relayCommand } from "../../../src/cli/serve/relay.ts";
import { SERVICES } from "../../../src/generated/v2/services.ts";
import { busyChain, databaseWith, transfer } from "../../support/chains.ts";
import { afterTest } from "../../support/cleanup.ts";
import { ROOT, spawnProcess } from "../../support/commands.ts";
import { HAS_NGINX, startGateway } from "../../support/gateway.ts";
import { startApi, startService } from "../../support/services.ts";
import { freePort, rejection, until } from "../../support/tools.ts";
import { grpcClient, rest } from "../../support/v2.ts";

const TRANSACTION = {
  ref_block_num: 370,
  ref_block_prefix: 2711785879,
  expiration: "2020-08-10T00:35:06",
  operations: [transfer("alice", "bob", "2.000", `é"\\u0001\\b${String.fromCharCode(...Array(32).keys())}`)],
  extensions: [],
  signatures: ["20".repeat(65)],
};
const TAKEN = { result: { id: "d".repeat(40), block_num: 371, trx_num: 0, expired: false } };
const submit = (server, transaction = TRANSACTION) =>
  rest(server, "submit/transaction", { method: "POST", body: JSON.stringify({ transaction }) });

const refusal = (code, message, data = undefined) => ({ error: { code, message, data } });
const UNKNOWN = expect.stringMatching(/^outcome unknown: .*send the same one again/);

/** Reads strings as blurtd does: of the escapes, only \t, \n and \r stand for another character. */
function parseAsBlurtd(text) {
  const strings = /"((?:[^"\\]|\\.)*)"/gs;
  const read = (inner) => inner.replace(/\\(.)/gs, (_, letter) => ({ t: "\t", n: "\n", r: "\r" })[letter] ?? letter);
  return JSON.parse(text.replace(strings, (_, inner) => JSON.stringify(read(inner))));
}

/** `reply` is what a broadcast gets, or a function that is given its socket. */
async function broadcastingNode(reply, parse = parseAsBlurtd) {
  const received = [];
  const server = createServer(async (request, response) => {
    const send = (body) => response.end(JSON.stringify({ id: 0, ...body }));
    const call = await text(request)
      .then(parse)
      .catch(() => undefined);
    if (!call) return send(refusal(-32700, "Parse error"));
    if (!call.method.endsWith("broadcast_transaction_synchronous")) return send({ result: {} });
    received.push(call.params);
    return typeof reply === "function" ? reply(request.socket, response) : send(reply);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  afterTest(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, received };
}

async function startRelay(urls, env = {}) {
  const relay = startService({ BLURT_RPC_URL: [urls].flat().join(), RELAY_GRPC_PORT: "0", ...env }, relayCommand);
  const { url, grpc } = await until(() => relay.logged(/relay listening/)[0]);
  return { url, grpcUrl: grpc, logged: relay.logged };
}

test("a signed transaction goes to a working node unchanged, over REST and gRPC", async () => {
  const node = await broadcastingNode(TAKEN);
  const relay = await startRelay([`http://127.0.0.1:${freePort()}`, node.url]);
  expect(await submit(relay)).toEqual({ status: 200, id: TAKEN.result.id, height: "371" });
  expect((await grpcClient(relay, SERVICES.SubmitService).submitTransaction({ transaction: TRANSACTION })).id).toBe(
    TAKEN.result.id,
  );
  expect((await submit(relay, { ...TRANSACTION, signatures: [] })).status).toBe(400);
  expect(node.received).toEqual([[TRANSACTION], [TRANSACTION]]);
  expect((await rest(relay, "wallet/history?account=alice")).status).toBe(404);
});

test("a node that calls a transaction expired may be behind, so the next one is asked", async () => {
  const behind = await broadcastingNode(refusal(-32000, "transaction expiration exception:"));
  const current = await broadcastingNode(TAKEN);
  expect(await submit(await startRelay([behind.url, current.url]))).toMatchObject({ status: 200, id: TAKEN.result.id });
  expect((await submit(await startRelay(behind.url))).error).toMatchObject({
    code: 400,
    message: expect.stringMatching(/^invalid transaction: it has expired.*; if you sent it before, look for it/),
  });
});

test.each([
  [
    {
      error: {
        code: -32000,
        message: "Assert Exception:memo.size() < BLURT_MAX_MEMO_SIZE: Memo is too large",
        data: { stack: ["x.cpp"] },
      },
    },
    400,
    "invalid transaction: Memo is too large",
  ],
  [{ result: { ...TAKEN.result, expired: true } }, 400, "invalid transaction: it expired before it was put in a block"],
  [
    refusal(-32000, "Assert Exception:found: No post: Transaction is a duplicate"),
    400,
    "invalid transaction: No post: Transaction is a duplicate",
  ],
  [refusal(-32003, "Unable to acquire database lock"), 503, UNKNOWN],
  [(_, response) => response.end("<html>"), 503, UNKNOWN],
  [(socket) => socket.destroy(), 503, UNKNOWN],
  [() => "never answers", 503, UNKNOWN],
])("the node's refusal %# comes back in brief, and nothing is sent twice", async (reply, code, message) => {
  const [node, spare] = [await broadcastingNode(reply), await broadcastingNode(TAKEN)];
  expect(
    (await submit(await startRelay([node.url, spare.url], { WALLET_API_REQUEST_TIMEOUT_MS: "2000" }))).error,
  ).toMatchObject({ code, message });
  expect([node.received.length, spare.received.length]).toEqual([1, 0]);
});

test.skipIf(!HAS_NGINX)("the API never broadcasts, and the gateway uses a relay only where one runs", async () => {
  const node = await broadcastingNode(TAKEN);
  const api = await startApi(await databaseWith(busyChain(1)));
  const through = async (relayUrl) => submit({ url: await startGateway(api.url, node.url, relayUrl) });
  for (const reply of [await submit(api), await through(`http://127.0.0.1:${freePort()}`)])
    expect(reply.error.status).toBe("NOT_FOUND");
  expect(node.received).toEqual([]);
  expect((await through((await startRelay(node.url)).url)).id).toBe(TAKEN.result.id);
});

test.each([
  [
    refusal(
      -32000,
      "Assert Exception:(skip & skip_transaction_dupe_check) || trx_idx.indices().get<by_trx_id>().find(trx_id) == trx_idx.indices().get<by_trx_id>().end(): Duplicate transaction check failed",
      { stack: [{ data: { trx_ix: "449aa0c4d2f70206626dc071591cb75f237aff21" } }] },
    ),
    "transaction 449aa0c4d2f70206626dc071591cb75f237aff21",
  ],
  [
    refusal(-32003, "Assert Exception:_callbacks.find( txid ) == _callbacks.end(): Transaction is a duplicate"),
    "this transaction",
  ],
])("a transaction that the node has already is not called invalid (%#)", async (reply, name) => {
  const relay = await startRelay((await broadcastingNode(reply)).url);
  expect((await submit(relay)).error).toEqual({
    code: 409,
    status: "ALREADY_EXISTS",
    message: expect.stringContaining(`already has ${name}`),
  });
  const call = grpcClient(relay, SERVICES.SubmitService).submitTransaction({ transaction: TRANSACTION });
  expect((await rejection(call)).code).toBe(Status.ALREADY_EXISTS);
});

test.each([
  refusal(-32003, "Assert Exception:_network_broadcast_api: network_broadcast_api_plugin not enabled."),
  refusal(-32601, "Method not found"),
])("a node that cannot broadcast is passed over, and the transaction is not blamed (%#)", async (reply) => {
  const [unable, able] = [await broadcastingNode(reply), await broadcastingNode(TAKEN)];
  const relay = await startRelay([unable.url, able.url]);
  expect((await submit(relay)).id).toBe(TAKEN.result.id);
  expect(relay.logged(/not enabled|not found/)).toMatchObject([{ node: unable.url }]);
  expect((await submit(await startRelay([unable.url, `http://127.0.0.1:${freePort()}`]))).error).toMatchObject({
    code: 503,
    message: expect.stringMatching(/^not sent/),
  });
});

test("a node that takes only strict JSON gets control characters as escapes", async () => {
  const node = await broadcastingNode(TAKEN, JSON.parse);
  expect((await submit(await startRelay(node.url))).id).toBe(TAKEN.result.id);
  expect(node.received).toEqual([[TRANSACTION]]);
});

test.skipIf(!HAS_NGINX)(
  "when the relay dies after the node took a transaction, the gateway says that nobody knows",
  async () => {
    const node = await broadcastingNode(() => relay.child.kill("SIGKILL"));
    const port = freePort();
    const env = { BLURT_RPC_URL: node.url, RELAY_BIND_PORT: `${port}` };
    const relay = spawnProcess([process.execPath, `${ROOT}/src/cli/main.ts`, "relay"], env);
    await until(() => relay.output().includes("relay listening"));
    const api = await startApi(await databaseWith(busyChain(1)));
    const url = await startGateway(api.url, node.url, `http://127.0.0.1:${port}`);
    expect(await submit({ url })).toEqual({
      status: 503,
      error: { code: 503, status: "UNAVAILABLE", message: UNKNOWN },
    });
    expect(node.received).toHaveLength(1);
  },
);

test("a node that is too far behind to take a transaction is passed over", async () => {
  const behind = await broadcastingNode(refusal(-32000, "transaction tapos exception"));
  const duplicate = await broadcastingNode(refusal(-32000, "Duplicate transaction check failed"));
  expect((await submit(await startRelay([behind.url, duplicate.url]))).status).toBe(409);
  expect((await submit(await startRelay(behind.url))).error).toMatchObject({
    code: 400,
    message: expect.stringMatching(/look for it/),
  });
});
