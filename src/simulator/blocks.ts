import { createHash } from "node:crypto";
import type { AppliedOperation, Operation } from "../events/event.ts";

const NO_TRANSACTION = { trx_id: "0".repeat(40), trx_in_block: 2 ** 32 - 1 };
const FEE_EXTENSION = 3;
export const PLAIN_PAY = "0.303999 VESTS";

/** What happens in a block. Its producer's reward is added to `virtual`. */
export interface Content {
  transactions?: Operation[][];
  virtual?: Operation[];
  /** With this, `get_block` also has what fees depend on: the header's rates, and a signature on each transaction. */
  production?: { witness: string; pay: string; fees?: FeeInfo };
}

/** In thousandths of a BLURT. */
export interface FeeInfo {
  operation_flat_fee: number;
  bandwidth_kbytes_fee: number;
}

export interface SignedBlock {
  previous: string;
  timestamp: string;
  witness: string;
  extensions?: unknown[];
  block_id: string;
  transactions: { operations: Operation[]; transaction_id: string }[];
  transaction_ids: string[];
}

/** A block as `get_ops_in_block` and `get_block` give it. */
export interface BlockReplies {
  operations: AppliedOperation[];
  block: SignedBlock;
}

export interface BlockHeader {
  number: number;
  id: string;
  time: number;
}

export function nodeTime(seconds: number): string {
  return new Date(seconds * 1000).toISOString().slice(0, 19);
}

export function parseTime(time: string): number {
  return Date.parse(`${time}Z`) / 1000;
}

export function blockId(number: number, branch: number): string {
  return number.toString(16).padStart(8, "0") + hash(`block ${number} ${branch}`).slice(8);
}

/** Reports a block as blurtd does: op_in_trx is always 0, and signed operations carry the previous block's time. */
export function renderBlock(header: BlockHeader, parent: BlockHeader, content: Content): BlockReplies {
  const block = header.number;
  const [timestamp, parentTime] = [nodeTime(header.time), nodeTime(parent.time)];
  const transactions = (content.transactions ?? []).map((operations, index) => ({
    ...(content.production && envelopeOf(parent, index)),
    operations,
    transaction_id: hash(`${header.id} ${index}`),
  }));
  const { witness = witnessOf(block), pay = PLAIN_PAY, fees } = content.production ?? {};
  const reward: Operation = ["producer_reward", { producer: witness, vesting_shares: pay }];
  const signed = transactions.flatMap(({ operations, transaction_id: trx_id }, trx_in_block) =>
    operations.map((op) => ({ trx_id, block, trx_in_block, op_in_trx: 0, virtual_op: 0, timestamp: parentTime, op })),
  );
  const { trx_id, trx_in_block } = NO_TRANSACTION;
  const virtual = [reward, ...(content.virtual ?? [])].map((op, index) => {
    return { trx_id, block, trx_in_block, op_in_trx: 0, virtual_op: (index + 1) % 2 ** 16, timestamp, op };
  });
  // The number has 16 bits, and the node sorts by it.
  if (virtual.length >= 2 ** 16) virtual.sort((a, b) => a.virtual_op - b.virtual_op);
  const transaction_ids = transactions.map((transaction) => transaction.transaction_id);
  const stated = content.production && { extensions: fees ? [[FEE_EXTENSION, fees]] : [] };
  return {
    operations: [...signed, ...virtual],
    block: { previous: parent.id, timestamp, witness, ...stated, block_id: header.id, transactions, transaction_ids },
  };
}

export function witnessOf(block: number): string {
  return `witness${block % 21}`;
}

/** The signature has the right length, and signs nothing. */
function envelopeOf(parent: BlockHeader, index: number): object {
  return {
    ref_block_num: parent.number % 2 ** 16,
    ref_block_prefix: Buffer.from(parent.id, "hex").readUInt32LE(4),
    expiration: nodeTime(parent.time + 600),
    extensions: [],
    signatures: [`1f${createHash("sha512").update(`${parent.id} ${index}`).digest("hex")}`],
  };
}

function hash(text: string): string {
  return createHash("sha1").update(text).digest("hex");
}
