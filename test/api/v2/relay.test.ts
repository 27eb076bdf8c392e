import { expect, test } from "bun:test";
import { relayCommand } from "../../../src/cli/relay.ts";
import { SERVICES } from "../../../src/generated/v2/services.ts";
import { htmlPage } from "../../../src/simulator/faults.ts";
import { busyChain, databaseWith, startNode, transfer } from "../../support/chains.ts";
import { HAS_NGINX, startGateway } from "../../support/gateway.ts";
import { startApi, startService } from "../../support/services.ts";
import { freePort, until } from "../../support/tools.ts";
import { grpcClient, rest } from "../../support/v2.ts";

const TRANSACTION = {
  ref_block_num: 370,
  ref_block_prefix: 2711785879,
  expiration: "2020-08-10T00:35:06",
  operations: [transfer("alice", "bob", "2.000", "é\0")],
  extensions: [],
  signatures: ["20".repeat(65)],
};
const TAKEN = { result: { id: "d".repeat(40), block_num: 371, trx_num: 0, expired: false } };
const submit = (server, transaction = TRANSACTION) =>
  rest(server, "submit/transaction", { method: "POST", body: JSON.stringify({ transaction }) });

function broadcastingNode(reply) {
  const node = startNode(busyChain(1), (exchange) => {
    if (exchange.calls[0].method !== "broadcast_transaction_synchronous") return undefined;
    node.received.push(exchange.calls[0].params);
    return reply ? exchange.respond([reply]) : htmlPage(exchange);
  });
  return Object.assign(node, { received: [] });
}

async function startRelay(...urls) {
  const relay = startService({ BLURT_RPC_URL: urls.join(), RELAY_GRPC_PORT: "0" }, relayCommand);
  const { url, grpc } = await until(() => relay.logged(/relay listening/)[0]);
  return { url, grpcUrl: grpc };
}

test("a signed transaction goes to a working node unchanged, over REST and gRPC", async () => {
  const node = broadcastingNode(TAKEN);
  const relay = await startRelay(`http://127.0.0.1:${freePort()}`, node.url);
  expect(await submit(relay)).toEqual({ status: 200, id: TAKEN.result.id, height: "371" });
  expect((await grpcClient(relay, SERVICES.SubmitService).submitTransaction({ transaction: TRANSACTION })).id).toBe(
    TAKEN.result.id,
  );
  expect((await submit(relay, { ...TRANSACTION, signatures: [] })).status).toBe(400);
  expect(node.received).toEqual([[TRANSACTION], [TRANSACTION]]);
  expect((await rest(relay, "wallet/history?account=alice")).status).toBe(404);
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
  [
    { error: { code: -32000, message: "transaction expiration exception:" } },
    400,
    "invalid transaction: transaction expiration exception",
  ],
  [{ result: { ...TAKEN.result, expired: true } }, 400, "invalid transaction: it expired before it was put in a block"],
  [undefined, 503, "the node gave no usable answer; the transaction may or may not have been taken"],
])("the node's refusal %# comes back in brief, and nothing is sent twice", async (reply, code, message) => {
  const [node, spare] = [broadcastingNode(reply), broadcastingNode(TAKEN)];
  expect((await submit(await startRelay(node.url, spare.url))).error).toMatchObject({ code, message });
  expect([node.received.length, spare.received.length]).toEqual([1, 0]);
});

test.skipIf(!HAS_NGINX)("the API never broadcasts, and the gateway uses a relay only where one runs", async () => {
  const node = broadcastingNode(TAKEN);
  const api = await startApi(await databaseWith(busyChain(1)), { BLURT_RPC_URL: node.url });
  const through = async (relayUrl) => submit({ url: await startGateway(api.url, node.url, relayUrl) });
  for (const reply of [await submit(api), await through(`http://127.0.0.1:${freePort()}`)])
    expect(reply.error.status).toBe("NOT_FOUND");
  expect(node.received).toEqual([]);
  expect((await through((await startRelay(node.url)).url)).id).toBe(TAKEN.result.id);
});
