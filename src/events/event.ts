import type { OpType, RewardType, Role } from "./operations.ts";

/** The most that the store holds as a block number or a place in a block. */
export const MAX_INT32 = 2 ** 31 - 1;
export const TRANSACTION_ID = /^[0-9a-f]{40}$/;

/** One operation's effect on one account, in the shape that wallets receive. */
export interface WalletEvent {
  account: string;
  role: Role;
  op_type: OpType;
  block_num: number;
  block_seq: number;
  trx_id: string | null;
  op_in_trx: number;
  virtual_op: number;
  timestamp: string;
  amount: string | null;
  symbol: "BLURT" | null;
  vesting_amount: string | null;
  vesting_symbol: "VESTS" | null;
  counterparty: string | null;
  memo: string | null;
  author: string | null;
  permlink: string | null;
  request_id: number | null;
}

/** An event with what else it takes to rebuild the node's operation. */
export interface IndexedEvent extends WalletEvent {
  /** Null for a virtual operation. */
  trx_in_block: number | null;
  /** JSON of the operation's fields that no event field holds; on its first event only. */
  extra: string | null;
}

export type Operation = [type: string, body: Record<string, unknown>];

/** An entry of `get_ops_in_block` or `get_account_history`. */
export interface AppliedOperation {
  trx_id: string;
  block: number;
  trx_in_block: number;
  op_in_trx: number;
  virtual_op: number;
  timestamp: string;
  op: Operation;
}

/** The `trx_in_block` of what happens at the end of a block. */
export const NO_TRANSACTION = 2 ** 32 - 1;

/** `virtual_op` alone does not tell: it has 16 bits, so the 65,536th virtual operation of a block has 0 too. */
export function isSigned(applied: Pick<AppliedOperation, "virtual_op" | "trx_in_block">): boolean {
  return applied.virtual_op === 0 && applied.trx_in_block !== NO_TRANSACTION;
}

export interface Block {
  number: number;
  /** Unix seconds. */
  time: number;
  events: IndexedEvent[];
  /** Present in a block that was read from a node. */
  production?: Production;
  /** Present only while the block can still be forked away. */
  link?: BlockLink;
}

/** What the ledger needs of a block's operations besides their events. */
export interface Production {
  producer: string;
  /** Its reward, in millionths. */
  producerVests: number;
  hasTransactions: boolean;
  /** The one that was applied at the block's end, or 0. */
  hardfork: number;
}

export interface BlockLink {
  id: string;
  previous: string;
}

export interface ReversibleBlock extends BlockLink {
  number: number;
}

/** Both ends are included. */
export interface BlockRange {
  first: number;
  last: number;
}

/** An event's place in the chain. */
export interface Position {
  block: number;
  seq: number;
}

/** Some rewards of one type, in the assets' smallest units. */
export interface RewardPart {
  type: RewardType;
  count: number;
  amount: bigint;
  vesting: bigint;
  /** How much of an author's `amount` the chain never credited. Absent where that is not known. */
  uncredited?: bigint;
}

/** Rewards that all lie in the day, week or month which holds `seconds`. */
export interface DatedRewards {
  seconds: number;
  parts: RewardPart[];
}
