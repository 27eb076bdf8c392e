// A piece of block_transactions is a gzip member, with one line of JSON: a list of `SignedRow`.
import { gunzipSync, gzipSync } from "node:zlib";
import type { BlockRange } from "../../events/event.ts";
import { fromSignedRow, type SignedFacts, type SignedRow, toSignedRow } from "../../ledger/facts.ts";
import type { Queryable, Statement } from "../connection.ts";
import { appendPieces, BUCKET_BLOCKS, bucketOf, readPieces } from "./pieces.ts";

export function recordSignedFacts(sql: Queryable, blocks: ReadonlyMap<number, SignedFacts>): Statement {
  return recordSignedRows(sql, [...blocks].map(toSignedRow));
}

export function recordSignedRows(sql: Queryable, stored: readonly SignedRow[]): Statement {
  const buckets = [...Map.groupBy(stored, ([block]) => bucketOf(block))].sort(([a], [b]) => a - b);
  const pieces = buckets.map(
    ([bucket, some]) => [bucket, gzipSync(`${JSON.stringify(some)}\n`, { level: 3 })] as const,
  );
  return appendPieces(sql, "block_transactions", new Map(pieces));
}

// What a transaction's id alone takes, compressed.
const LEAST_BYTES = 20;

/** What is stored of a range, up to `last`, which is cut short once there are `most` transactions. */
export async function readSignedFacts(
  sql: Queryable,
  range: BlockRange,
  most?: number,
): Promise<{ signed: Map<number, SignedFacts>; last: number }> {
  const { signed, last } = await readSignedRows(sql, range, most);
  return { signed: new Map(signed.values().map((row) => [row[0], fromSignedRow(row)])), last };
}

export async function readSignedRows(
  sql: Queryable,
  { first, last }: BlockRange,
  most = 10_000_000,
): Promise<{ signed: Map<number, SignedRow>; last: number }> {
  const signed = new Map<number, SignedRow>();
  let count = 0;
  for (const { bucket, pieces } of await readPieces(
    sql,
    "block_transactions",
    { first, last },
    2 * LEAST_BYTES * most,
  )) {
    if (!pieces || bucket * BUCKET_BLOCKS > last) return { signed, last: Math.min(last, bucket * BUCKET_BLOCKS - 1) };
    for (const line of gunzipSync(pieces).toString().split("\n").slice(0, -1)) {
      for (const row of JSON.parse(line) as SignedRow[]) {
        const [block, transactions] = row;
        if (block < first || block > last) continue;
        signed.set(block, row);
        count += transactions.length;
        if (count > most) last = block;
      }
    }
  }
  return { signed, last };
}
