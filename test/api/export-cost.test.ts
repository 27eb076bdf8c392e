import { expect, test } from "bun:test";
import { OP_TYPES } from "../../src/events/operations.ts";
import { csvRows } from "../../src/exports/events-csv.ts";
import { EventExport } from "../../src/queries/history/export.ts";
import { SimulatedChain } from "../../src/simulator/chain.ts";
import { databaseWith, transfer } from "../support/chains.ts";

/** Ann's export in its pieces, with the index entries that PostgreSQL read for it. */
async function exportOf(head, content) {
  const { sql } = await databaseWith(new SimulatedChain({ head, content }));
  return sql.begin(async (transaction) => {
    await transaction`set local enable_seqscan = off`;
    await transaction`set local enable_bitmapscan = off`;
    const countReads = async () => {
      const [{ rows }] = await transaction`
        select sum(pg_stat_get_xact_tuples_returned(indexrelid))::integer as rows
        from pg_index where indrelid = 'wallet_operation_events'::regclass`;
      return rows;
    };
    const reader = { snapshot: (work) => work(transaction, { first: 1, irreversible: head }) };
    const events = new EventExport(reader, { first: 1, last: head }, { account: "ann", types: OP_TYPES });
    const [before, pieces] = [await countReads(), []];
    while (!events.done) pieces.push(await events.read());
    return { pieces, rowsRead: (await countReads()) - before };
  });
}

test("each event is read about once", async () => {
  const { pieces, rowsRead } = await exportOf(60, () => ({ transactions: Array(100).fill([transfer("ann", "bob")]) }));
  expect(pieces.flat()).toHaveLength(6000);
  expect(rowsRead).toBeWithin(6000, 6100);
});

test("a piece stays small when the longest memos follow short ones", async () => {
  const { pieces } = await exportOf(13, (block) => ({
    transactions: Array(100).fill([transfer("ann", "bob", "1.000", block > 10 ? "" : "x".repeat(2047))]),
  }));
  expect(Math.max(...pieces.map((piece) => csvRows(piece, false).length))).toBeLessThan(510_000);
  const positions = pieces.flat().map((event) => `${event.block_num}/${event.block_seq}`);
  expect([positions.length, new Set(positions).size]).toEqual([1300, 1300]);
});
