import { expect, test } from "bun:test";
import { toBlurtPower, WalletHistoryClient } from "../../src/client/index.ts";
import { ledgerChain } from "../../src/simulator/ledger-chain.ts";
import { databaseWith, recordedChain, startNode } from "../support/chains.ts";
import { afterTest } from "../support/cleanup.ts";
import { recordedNode } from "../support/histories.ts";
import { ALL_TYPES, RECORDED_ACCOUNTS } from "../support/oracle.ts";
import { startApi } from "../support/services.ts";
import { rejection } from "../support/tools.ts";

const ALICE = { account: "alice", op_types: ALL_TYPES };
const recordedApi = async () => startApi(await databaseWith(await recordedChain()));
const all = (client, params) => Array.fromAsync(client.history({ ...ALICE, ...params }));
const ids = async (client, params) => (await all(client, params)).map(({ id }: { id: string }) => id);

/** Passes requests on, unless `refuse` gives a response. */
function gateway(url, refuse) {
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: async (request) => {
      const init = {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: await request.text(),
        keepalive: false,
      };
      return refuse() || Response.json(await (await fetch(url, init)).json());
    },
  });
  afterTest(() => server.stop(true));
  return server.url.href;
}

test("ids are unique, and the same from both sources with any page size and filter; a Date is a time", async () => {
  const indexer = new WalletHistoryClient({ indexerUrl: (await recordedApi()).url });
  const node = new WalletHistoryClient({ nodeUrl: (await recordedNode()).url });
  const every = [];
  for (const account of RECORDED_ACCOUNTS) {
    const expected = await ids(indexer, { account });
    expect(await ids(node, { account })).toEqual(expected);
    every.push(...expected);
  }
  expect(new Set(every).size).toBe(every.length);
  const transfers = (await all(indexer, {})).filter(({ op_type }) => op_type === "transfer");
  for (const client of [indexer, node])
    expect(await ids(client, { op_types: ["transfer"], limit: 1 })).toEqual(transfers.map(({ id }) => id));

  const from = transfers[1].timestamp;
  expect(await ids(indexer, { from: new Date(from) })).toEqual(await ids(indexer, { from }));
  expect((await rejection(all(indexer, { to: new Date("never") }))).code).toBe(-32602);
});

test("ids hold for a node of another version, which numbers virtual operations otherwise and lacks savings memos", async () => {
  const indexer = new WalletHistoryClient({ indexerUrl: (await recordedApi()).url });
  async function otherVersion(url, init) {
    const reply = JSON.parse(await (await fetch(url, init)).text(), (key, value) => {
      if (value?.[0] === "fill_transfer_from_savings") value[1].memo = "";
      return key === "virtual_op" && value > 0 ? value + 1 : value;
    });
    return Response.json(reply);
  }
  const node = new WalletHistoryClient({ nodeUrl: (await recordedNode()).url, fetch: otherVersion });
  const [ours, theirs] = await Promise.all(
    [indexer, node].map(async (client) =>
      (await Promise.all(RECORDED_ACCOUNTS.map((account) => all(client, { account })))).flat(),
    ),
  );
  const column = (events, field) => events.map((event) => event[field]);
  for (const field of ["virtual_op", "memo"]) expect(column(theirs, field)).not.toEqual(column(ours, field));
  expect(column(theirs, "id")).toEqual(column(ours, "id"));
});

test("on the demo's chain, its node gives every account the indexer's events", async () => {
  const chain = await ledgerChain();
  const indexer = new WalletHistoryClient({ indexerUrl: (await startApi(await databaseWith(chain))).url });
  const node = new WalletHistoryClient({ nodeUrl: startNode(chain).url });
  const to = new Date((chain.header(chain.head).time - 60) * 1000);
  for (const account of Object.keys(chain.stateAt(chain.head).accounts))
    expect(await ids(node, { account, to, limit: 200 })).toEqual(await ids(indexer, { account, to, limit: 200 }));
});

test("with no node, a rate limit is waited out until the deadline", async () => {
  let refusals = 3;
  const limited = () => refusals-- > 0 && Response.json({ error: { code: -32600, message: "rate limit exceeded" } });
  const indexerUrl = gateway((await recordedApi()).url, limited);
  expect((await new WalletHistoryClient({ indexerUrl }).getStatus()).indexed_block).toBe(321);
  refusals = Number.POSITIVE_INFINITY;
  expect((await rejection(new WalletHistoryClient({ indexerUrl, timeoutMs: 1000 }).getStatus())).message).toBe(
    "rate limit exceeded",
  );
});

test("VESTS as Blurt Power are exact, and rounded to the nearest unit", () => {
  expect(toBlurtPower("9007199254740993.001999", "1.000000000000")).toBe("9007199254740993.002");
  expect(toBlurtPower("-2.000001", "1.250000000000")).toBe("-2.500");
  expect(() => toBlurtPower("1.000000 VESTS", "1")).toThrow("vests must be");
});
