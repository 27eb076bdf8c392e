// All that the ledger needs of a segment beyond its events' proved fields. One text is hashed, sent and archived.
import type { Block, IndexedEvent, Production } from "../events/event.ts";
import { kindsOf } from "../events/kinds.ts";
import { OP_TYPES, type OpType } from "../events/operations.ts";
import { escrowFields } from "../ledger/escrow.ts";
import type { SignedRow } from "../ledger/facts.ts";
import { ProofError } from "./hash.ts";

export const FACTS_PREFIX = "facts:";
export const ESCROW_TYPES: readonly OpType[] = OP_TYPES.filter((type) => type.startsWith("escrow_"));
const ESCROW_FIELDS = ["escrow_id", "agent", "fee", "ratification_deadline", "escrow_expiration", "who", "approve"];

type Encoded = [
  first: number,
  producers: string[],
  pay: number[],
  hardforks: [block: number, hardfork: number][],
  signed: SignedRow[],
  escrows: unknown[][],
];

export interface SegmentFacts {
  first: number;
  production: Production[];
  signed: SignedRow[];
  escrows: unknown[][];
}

export function encodeFacts({ first, production, signed, escrows }: SegmentFacts): string {
  const hardforks: Encoded[3] = [];
  production.forEach(({ hardfork }, index) => {
    if (hardfork > 0) hardforks.push([first + index, hardfork]);
  });
  return JSON.stringify([
    first,
    production.map(({ producer }) => producer),
    production.map(({ producerVests }) => producerVests),
    hardforks,
    // A node may hint at transactions in a block that has none.
    signed.filter(([, transactions]) => transactions.length > 0).map(withSortedNames),
    escrows,
  ] satisfies Encoded);
}

/** Only for a text whose digest has been checked. */
export function decodeFacts(text: string): SegmentFacts {
  const [first, producers, pay, hardforks, signed, escrows] = JSON.parse(text) as Encoded;
  const production = producers.map(
    (producer, index): Production => ({
      producer,
      producerVests: pay[index] as number,
      hasTransactions: false,
      hardfork: 0,
    }),
  );
  for (const [block, hardfork] of hardforks) (production[block - first] as Production).hardfork = hardfork;
  for (const [block] of signed) (production[block - first] as Production).hasTransactions = true;
  return { first, production, signed, escrows };
}

export function escrowRows(events: readonly IndexedEvent[]): unknown[][] {
  return events
    .filter(({ op_type, role }) => op_type.startsWith("escrow_") && role === kindsOf(op_type)[0]?.role)
    .map((event) => {
      const fields = escrowFields(event);
      return [event.block_num, event.block_seq, ...ESCROW_FIELDS.map((name) => fields[name] ?? null)];
    });
}

/** The rules read two fields that a checkpoint does not prove, so the facts must vouch for them. */
export function requireFit(blocks: readonly Block[], { first, signed, escrows }: SegmentFacts): void {
  const transactions = new Map(signed.map(([block, rows]) => [block, rows]));
  const events = blocks.flatMap((block) => block.events);
  const isPlaced = ({ block_num, trx_id, trx_in_block }: IndexedEvent): boolean =>
    trx_id === null || transactions.get(block_num)?.[trx_in_block as number]?.[0] === trx_id;
  if (!events.every(isPlaced) || JSON.stringify(escrowRows(events)) !== JSON.stringify(escrows))
    throw new ProofError(`its events from block ${first} on contradict the signed facts`);
}

function withSortedNames(row: SignedRow): SignedRow {
  for (const transaction of row[1])
    for (let at = 4; at < transaction.length; at++) {
      const other = transaction[at] as [number, string, object];
      other[2] = Object.fromEntries(Object.entries(other[2]).sort(([a], [b]) => (a < b ? -1 : 1)));
    }
  return row;
}
