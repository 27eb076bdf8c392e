// A piece of block_transactions is a gzip member, with one line of JSON: a list of `Stored`.
import { gunzipSync, gzipSync } from "node:zlib";
import type { BlockRange } from "../../events/event.ts";
import type { SignedFacts, TransactionFacts } from "../../ledger/facts.ts";
import type { Queryable, Statement } from "../connection.ts";
import { appendPieces, bucketOf, readPieces } from "./pieces.ts";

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

/** It may hold blocks on either side of the range too. */
export async function readSignedFacts(sql: Queryable, range: BlockRange): Promise<Map<number, SignedFacts>> {
  const blocks = new Map<number, SignedFacts>();
  for (const { pieces } of await readPieces(sql, "block_transactions", range)) {
    for (const line of gunzipSync(pieces).toString().split("\n").slice(0, -1)) {
      for (const [block, transactions, rates, unknown] of JSON.parse(line) as Stored[]) {
        blocks.set(block, {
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
      }
    }
  }
  return blocks;
}
