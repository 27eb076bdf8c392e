import { expect, test } from "bun:test";
import { parse } from "csv-parse/sync";
import { isOpType } from "../../src/events/operations.ts";
import { LEDGER_GENESIS_FILE, ledgerChain } from "../../src/simulator/ledger-chain.ts";
import { Reader } from "../../src/store/read/reader.ts";
import { blocksOf, chainWith, curation, databaseWith, startNode, transfer } from "../support/chains.ts";
import { disposeAfterTest } from "../support/cleanup.ts";
import { exportOf, ledgerOf } from "../support/ledger.ts";
import { startApi } from "../support/services.ts";

const OF_EVENT = ["author", "permlink", "request_id", "block_seq", "op_in_trx", "virtual_op"];
const cellsOf = (source, names) => names.map((name) => `${source[name] ?? ""}`);

async function built(chain) {
  const database = await databaseWith(chain);
  await ledgerOf(database, chain, startNode(chain), LEDGER_GENESIS_FILE).build();
  return database;
}

test("each row that an operation caused has the columns of its own event, and no other row has any", async () => {
  const chain = await ledgerChain();
  const api = await startApi(await built(chain), { WALLET_API_ALLOW_PARTIAL: "true" });
  const blocks = blocksOf(chain);
  const paidOut = new Set();
  for (const account of Object.keys(chain.stateAt(chain.head).accounts)) {
    const rows = parse(await (await fetch(`${api.url}/export.csv?account=${account}`)).text(), {
      bom: true,
      columns: true,
    });
    const seen = new Set();
    for (const row of rows) {
      if (!isOpType(row.op_type)) {
        expect(cellsOf(row, ["role", ...OF_EVENT]).join("")).toBe("");
        continue;
      }
      const event = blocks[row.block_num - 1].events.find(({ block_seq }) => `${block_seq}` === row.block_seq);
      const names = ["op_type", "trx_id", ...OF_EVENT];
      expect(cellsOf(row, names)).toEqual(cellsOf(event, names));
      expect([event.account, row.role]).toEqual(
        event.account === account ? [account, event.role] : [row.counterparty, "sender"],
      );
      if (event.account !== account) paidOut.add(row.op_type);
      if (row.op_type.endsWith("_reward")) expect(row.vests_in || "0.000000").toBe(event.vesting_amount);
      if (row.op_type === "transfer")
        expect([row.amount, row.counterparty]).toEqual([event.amount, event.counterparty]);
      expect(seen.has(event)).toBe(false);
      seen.add(event);
    }
  }
  expect([...paidOut].sort()).toEqual(["fill_transfer_from_savings", "fill_vesting_withdraw", "proposal_pay"]);
}, 180_000);

test("like entries of one block keep their own events, across reads and past events that moved nothing", async () => {
  const reward = (permlink, vests) => ["curation_reward", { ...curation("bob", vests)[1], comment_permlink: permlink }];
  const delegate = (total) => [
    "delegate_vesting_shares",
    { delegator: "bob", delegatee: "alice", vesting_shares: `${total}.000000 VESTS` },
  ];
  const [paid, own] = [transfer("bob", "alice"), transfer("bob", "bob")];
  const virtual = [reward("a"), reward("nothing", "0.000000"), reward("b"), reward("c"), reward("nothing", "0.000000")];
  const database = await built(
    chainWith(2, { 2: { transactions: [[paid, own, paid, own, delegate(5), delegate(3)]], virtual } }),
  );
  const reader = disposeAfterTest(new Reader(database.reader, { maxConnections: 1, statementTimeoutMs: 5000 }));
  for (const rowsPerRead of [1, 2, 100]) {
    const opened = await exportOf(reader, "bob");
    opened.rowsPerRead = rowsPerRead;
    const rows = [];
    while (!opened.done) rows.push(...(await opened.read()));
    expect(rows.flatMap(({ event }) => (event ? (event.permlink ?? event.op_in_trx) : []))).toEqual([
      "c",
      "b",
      "a",
      4,
      2,
      0,
    ]);
  }
});
