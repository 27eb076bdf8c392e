import type { Production } from "../../events/event.ts";
import type { SignedRow } from "../../ledger/facts.ts";
import { ESCROW_TYPES, encodeFacts, escrowRows } from "../../proofs/facts-codec.ts";
import type { Queryable } from "../connection.ts";
import { readBlockEvents } from "../read/blocks.ts";
import { readProduction } from "./production.ts";
import { readSignedRows } from "./transactions.ts";

const MOST = { blocks: 60_000, transactions: 30_000 };

/** The facts of booked segments from `from` on, before `end`: as many as one read holds, and at least one. */
export async function readFactTexts(sql: Queryable, from: number, end: number, size: number): Promise<string[]> {
  const first = from * size + 1;
  const wanted = { first, last: Math.min(end, from + Math.ceil(MOST.blocks / size)) * size };
  let { signed, last } = await readSignedRows(sql, wanted, MOST.transactions);
  if (last < first + size - 1) ({ signed, last } = await readSignedRows(sql, { first, last: first + size - 1 }));
  const range = { first, last: Math.floor(last / size) * size };
  const [production, escrows] = await Promise.all([
    readProduction(sql, range),
    readBlockEvents(sql, range, ESCROW_TYPES),
  ]);
  const segmentOf = ([block]: readonly unknown[]): number => Math.floor(((block as number) - first) / size);
  const signedIn = Map.groupBy(
    [...signed.values()].sort(([a], [b]) => a - b),
    segmentOf,
  );
  const escrowsIn = Map.groupBy(escrowRows(escrows), segmentOf);
  return Array.from({ length: production.length / size }, (_, index) =>
    encodeFacts({
      first: first + index * size,
      production: production.slice(index * size, (index + 1) * size) as Production[],
      signed: signedIn.get(index) ?? ([] as SignedRow[]),
      escrows: escrowsIn.get(index) ?? [],
    }),
  );
}
