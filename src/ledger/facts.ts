// What the rules need to know of a block.
import type { Block, Operation, Production } from "../events/event.ts";

/** In thousandths of a BLURT. */
export interface FeeRates {
  flat: number;
  perKilobyte: number;
}

export interface TransactionFacts {
  id: string;
  operations: number;
  /** Its size on the wire, signatures included. */
  bytes: number;
  /** Each pays the whole fee. */
  payers: string[];
  /** The operations that make no event but matter to the rules, each with its index, and only the fields that matter. */
  others: [index: number, ...Operation][];
}

/** What only `get_block` tells. */
export interface SignedFacts {
  rates?: FeeRates;
  transactions: TransactionFacts[];
  /** An operation type that the rules do not know, so that some fee is not known either. */
  unknown?: string;
}

export interface BlockFacts extends Block {
  production: Production;
  /** Absent for a block without transactions. */
  signed?: SignedFacts;
}

/** A block's `SignedFacts` as they are stored, sent and hashed. */
export type SignedRow = [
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

export function toSignedRow([block, { transactions, rates, unknown }]: [number, SignedFacts]): SignedRow {
  return [
    block,
    transactions.map(({ id, operations, bytes, payers, others }) => [id, operations, bytes, payers, ...others]),
    rates ? [rates.flat, rates.perKilobyte] : null,
    unknown ?? null,
  ];
}

export function fromSignedRow([, transactions, rates, unknown]: SignedRow): SignedFacts {
  return {
    transactions: transactions.map(([id, operations, bytes, payers, ...others]) => ({
      id,
      operations,
      bytes,
      payers,
      others,
    })),
    rates: rates ? { flat: rates[0], perKilobyte: rates[1] } : undefined,
    unknown: unknown ?? undefined,
  };
}
