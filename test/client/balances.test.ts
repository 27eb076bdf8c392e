import { expect, test } from "bun:test";
import { WalletHistoryClient } from "../../src/client/index.ts";
import { LEDGER_GENESIS_FILE, ledgerChain } from "../../src/simulator/ledger-chain.ts";
import { databaseWith, fixture, startNode } from "../support/chains.ts";
import { ledgerOf } from "../support/ledger.ts";
import { startApi } from "../support/services.ts";
import { rejection } from "../support/tools.ts";

const INCOMPLETE = expect.stringMatching(/^history incomplete(: |$)/);

test("current balances come from the node until there is a ledger, and the two agree", async () => {
  const chain = await ledgerChain();
  const [database, node] = [await databaseWith(chain), startNode(chain)];
  const clientOf = (api) => new WalletHistoryClient({ indexerUrl: api.url, nodeUrl: node.url, maxLagSeconds: 1e12 });
  const early = clientOf(await startApi(database));
  const { source, fallback_reason, ...fromNode } = await early.getCurrentBalances({ account: "alice" });
  expect([source, fallback_reason]).toEqual(["node", INCOMPLETE]);
  expect(`${fromNode.balances.balance} BLURT`).toBe(chain.stateAt(chain.head).accounts.alice.balance);
  const { balances: nothing } = await early.getCurrentBalances({ account: "alcie" });
  expect([nothing.balance, nothing.vesting_shares]).toEqual(["0.000", "0.000000"]);

  await ledgerOf(database, chain, node, LEDGER_GENESIS_FILE).build();
  const later = clientOf(await startApi(database));
  expect(await later.getCurrentBalances({ account: "alice" })).toMatchObject({ ...fromNode, source: "indexer" });
  expect(await later.getCurrentBalances({ account: "alcie" })).toMatchObject({ balances: nothing, source: "indexer" });
});

test("current positions from the node are the ledger's, or are named as unknown", async () => {
  const chain = await ledgerChain();
  const recorded = await Bun.file(fixture("ledger/accounts.json")).json();
  chain.adjust = (name, account) => ({ ...account, ...recorded.find((reply) => reply.name === name) });
  const [database, node] = [await databaseWith(chain), startNode(chain)];
  const clientOf = (api, maxLagSeconds) =>
    new WalletHistoryClient({ indexerUrl: api.url, nodeUrl: node.url, maxLagSeconds });
  const early = clientOf(await startApi(database), 1e12);
  expect(await early.getCurrentPositions({ account: "kim" })).toMatchObject({
    source: "node",
    fallback_reason: INCOMPLETE,
    power_down: { weekly_amount: "284.727698", next_date: "2021-07-26T13:21:57Z", remaining: "854.183094" },
    savings_withdrawals: [],
    withdraw_routes: [],
    unknown: ["delegations_in", "escrows"],
  });

  await ledgerOf(database, chain, node, LEDGER_GENESIS_FILE).build();
  const api = await startApi(database);
  const [fresh, stale] = [clientOf(api, 1e12), clientOf(api, 180)];
  for (const account of [...recorded.map(({ name }) => name), "alcie"]) {
    const { source, fallback_reason: _, unknown, ...known } = await stale.getCurrentPositions({ account });
    const { indexer: __, ...whole } = await fresh.getCurrentPositions({ account });
    expect(source).toBe("node");
    expect(whole).toMatchObject({ ...known, source: "indexer", unknown: [] });
    expect([...Object.keys(known), ...unknown, "source", "unknown"].sort()).toEqual(Object.keys(whole).sort());
  }
  chain.adjust = (_, account) => ({ ...account, vesting_withdraw_rate: "1.000000 VESTS", to_withdraw: null });
  expect((await rejection(stale.getCurrentPositions({ account: "kim" }))).message).toContain("no usable to_withdraw");
});
