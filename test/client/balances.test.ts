import { expect, test } from "bun:test";
import { WalletHistoryClient } from "../../src/client/index.ts";
import { LEDGER_GENESIS_FILE, ledgerChain } from "../../src/simulator/ledger-chain.ts";
import { databaseWith, startNode } from "../support/chains.ts";
import { ledgerOf } from "../support/ledger.ts";
import { startApi } from "../support/services.ts";
import { rejection } from "../support/tools.ts";

test("current balances come from the node until there is a ledger, and the two agree", async () => {
  const chain = await ledgerChain();
  const [database, node] = [await databaseWith(chain), startNode(chain)];
  const clientOf = (api) => new WalletHistoryClient({ indexerUrl: api.url, nodeUrl: node.url, maxLagSeconds: 1e12 });
  const early = clientOf(await startApi(database));
  const { source, fallback_reason, ...fromNode } = await early.getCurrentBalances({ account: "alice" });
  expect([source, fallback_reason]).toEqual(["node", "history incomplete"]);
  expect(`${fromNode.balances.balance} BLURT`).toBe(chain.stateAt(chain.head).accounts.alice.balance);
  expect((await rejection(early.getCurrentBalances({ account: "alcie" }))).message).toContain("check the spelling");

  await ledgerOf(database, chain, node, LEDGER_GENESIS_FILE).build();
  const fromLedger = await clientOf(await startApi(database)).getCurrentBalances({ account: "alice" });
  expect(fromLedger).toMatchObject({ ...fromNode, source: "indexer" });
});
