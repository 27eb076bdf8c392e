// A piece of block_transactions is a gzip member, with one line of JSON: a list of `Stored`.
import { gunzipSync, gzipSync } from "node:zlib";
import type { BlockRange } from "../../events/event.ts";
import type { SignedFacts, TransactionFacts } from "../../ledger/facts.ts";
import type { Queryable, Statement } from "../connection.ts";
import { appendPieces, BUCKET_BLOCKS, bucketOf, readPieces } from "./pieces.ts";

type Stored = [
  block: number,
  transactions: [
    id: string,
    operations: number,
    bytes: number,
    payers: string[],
    ...others: TransactionFacts["others"],
  ][],
  rates: [flat: number, perKilobyte: number] | null,
  unknown: string | null,
];

export function recordSignedFacts(sql: Queryable, blocks: ReadonlyMap<number, SignedFacts>): Statement {
  const stored = [...blocks].map(
    ([block, { transactions, rates, unknown = null }]): Stored => [
      block,
      transactions.map(({ id, operations, bytes, payers, others }) => [id, operations, bytes, payers, ...others]),
      rates ? [rates.flat, rates.perKilobyte] : null,
      unknown,
    ],
  );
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
  { first, last }: BlockRange,
  most = 10_000_000,
): Promise<{ signed: Map<number, SignedFacts>; last: number }> {
  const signed = new Map<number, SignedFacts>();
  let count = 0;
  for (const { bucket, pieces } of await readPieces(
    sql,
    "block_transactions",
    { first, last },
    2 * LEAST_BYTES * most,
  )) {
    if (!pieces || bucket * BUCKET_BLOCKS > last) return { signed, last: Math.min(last, bucket * BUCKET_BLOCKS - 1) };
    for (const line of gunzipSync(pieces).toString().split("\n").slice(0, -1)) {
      for (const [block, transactions, rates, unknown] of JSON.parse(line) as Stored[]) {
        if (block < first || block > last) continue;
        signed.set(block, {
          transactions: transactions.map(([id, operations, bytes, payers, ...others]) => ({
            id,
            operations,
            bytes,
            payers,
            others,
          })),
          rates: rates ? { flat: rates[0], perKilobyte: rates[1] } : undefined,
          unknown: unknown ?? undefined,
        });
        count += transactions.length;
        if (count > most) last = block;
      }
    }
  }
  return { signed, last };
}
