import { expect, test } from "bun:test";
import { OP_TYPES } from "../../src/events/operations.ts";
import { readPage } from "../../src/store/read/pages.ts";
import { Reader } from "../../src/store/read/reader.ts";
import { chainWith, databaseWith, transfer } from "../support/chains.ts";
import { disposeAfterTest } from "../support/cleanup.ts";

test("a page reads about as many rows as it gives, whatever its filter and direction", async () => {
  const transactions = ["bob", "bob", "carol", "dave"].map((to) => [transfer("alice", to)]);
  const database = await databaseWith(chainWith(3000, Array(3001).fill({ transactions })));
  await database.sql`analyze`;
  for (const filter of [
    {},
    { counterparty: "bob" },
    { counterparty: "bob", oldestFirst: true },
    { account: "bob", counterparty: "alice" },
    { counterparty: "nobody" },
  ]) {
    const reader = disposeAfterTest(new Reader(database.reader, { maxConnections: 1, statementTimeoutMs: 5000 }));
    await reader.snapshot(async (sql, window) => {
      const events = await readPage(sql, window, { account: "alice", types: OP_TYPES, limit: 50, ...filter });
      const [{ rows }] = await sql`
        select (idx_tup_fetch + seq_tup_read)::integer as rows from pg_stat_xact_user_tables where relname = 'wallet_operation_events'`;
      expect(events).toHaveLength(filter.counterparty === "nobody" ? 0 : 50);
      expect(rows).toBeLessThan(60);
    });
  }
});
