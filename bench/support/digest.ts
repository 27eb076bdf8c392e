// A checksum of every stored row. The expected value comes from the tests' oracle, not from the product's decoder.
import type { AppliedOperation } from "../../src/events/event.ts";
import type { Queryable } from "../../src/store/connection.ts";
import { DERIVED_TABLES } from "../../src/store/derived/index.ts";
import { EFFECTS } from "../../test/support/oracle.ts";

const FIELDS = ["account", "role", "amount", "vesting_amount", "counterparty", "memo", "author", "permlink"];

export interface Digest {
  events: number;
  /** The sum, over all rows, of the block number times a hash of the rest. */
  checksum: string;
}

export function hashEvents(operations: readonly AppliedOperation[]): { events: number; hash: number } {
  const rows = operations.flatMap(({ op: [type, body] }) =>
    (EFFECTS[type]?.(body) ?? []).map((event) => [type, ...FIELDS.flatMap((field) => event[field] ?? [])].join("|")),
  );
  const hashes = rows.map((row, seq) => Bun.MD5.hash(`${seq}|${row}`, "hex").slice(0, 6));
  return { events: rows.length, hash: hashes.reduce((sum, hex) => sum + Number.parseInt(hex, 16), 0) };
}

export async function checkRows(sql: Queryable, table: string, expected: Digest): Promise<void> {
  const [stored] = await sql<Digest[]>`
    select count(*)::integer as events, coalesce(sum(block_num::bigint * ('x' || left(md5(concat_ws('|',
      block_seq, op_type, account, role, round(amount, 3), vesting_amount, counterparty, memo, author, permlink
    )), 6))::bit(24)::integer), 0)::text as checksum from ${sql(table)}`;
  if (!Bun.deepEquals({ ...stored }, expected)) {
    throw new Error(`wrong rows: stored ${JSON.stringify(stored)}, expected ${JSON.stringify(expected)}`);
  }
}

export async function checkSums(sql: Queryable): Promise<void> {
  for (const table of DERIVED_TABLES) {
    const { count } = await table.verify(sql, false);
    if (count > 0) throw new Error(`${count} rows of ${table.name} differ from their events`);
  }
}
