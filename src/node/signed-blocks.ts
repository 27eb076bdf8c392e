import { isUtf8 } from "node:buffer";
import { type AppliedOperation, TRANSACTION_ID } from "../events/event.ts";
import type { BatchOrder, BatchReport } from "./batch.ts";
import { transactionsOf } from "./checks/doubled.ts";
import { type Fault, NodeError } from "./rpc/fault.ts";
import { RpcClient } from "./rpc/rpc.ts";

/** A `get_block` result whose number and transactions are in order. */
export interface SignedBlock {
  timestamp: string;
  witness: string;
  transactions: { operations: [string, Record<string, unknown>][] }[];
  transaction_ids: string[];
}

/** As `get_ops_in_block` lists them, but for their time, which is the block's own here. */
export function signedOperationsOf(
  block: number,
  { transactions, transaction_ids, timestamp }: SignedBlock,
): AppliedOperation[] {
  return transactions.flatMap(({ operations }, trx_in_block) => {
    const trx_id = transaction_ids[trx_in_block] as string;
    return operations.map((op) => ({ trx_id, block, trx_in_block, op_in_trx: 0, virtual_op: 0, timestamp, op }));
  });
}

// In Latin-1: each character of valid UTF-8 past ASCII, or else one stray byte.
const NOT_ASCII =
  /([\xc2-\xdf][\x80-\xbf]|(?:\xe0[\xa0-\xbf]|[\xe1-\xec\xee\xef][\x80-\xbf]|\xed[\x80-\x9f])[\x80-\xbf]|(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf]{2})|[\x80-\xff]/g;

/** Fees count raw bytes, and a decoder would turn each that is not UTF-8 into three. */
export function withoutStrayBytes(reply: Buffer): Buffer {
  return isUtf8(reply)
    ? reply
    : Buffer.from(
        reply.toString("latin1").replace(NOT_ASCII, (_, valid) => valid ?? "?"),
        "latin1",
      );
}

/** One request for these blocks. It gives those up to the first fault, which goes in the report. */
export async function readSignedBlocks(
  { endpoint, timeoutMs }: BatchOrder,
  numbers: readonly number[],
  signal: AbortSignal,
): Promise<{ blocks: SignedBlock[]; report: BatchReport }> {
  const rpc = new RpcClient(endpoint, timeoutMs, signal);
  const startedAt = performance.now();
  const blocks: SignedBlock[] = [];
  let fault: Fault | undefined;
  try {
    const reply = await rpc.send(
      "get_block",
      numbers.map((number) => `[${number}]`),
    );
    const results = rpc.resultsIn(withoutStrayBytes(reply), "get_block", numbers.length);
    for (const [index, number] of numbers.entries()) blocks.push(checked(number, results[index]));
  } catch (error) {
    if (!(error instanceof NodeError)) throw error;
    fault = error.fault;
  }
  const { requests, bytes } = rpc;
  const checks = { undoubled: [], verifiedBlocks: 0, verifiedTransfers: 0, unverifiable: 0, disordered: false };
  const elapsedMs = performance.now() - startedAt;
  return {
    blocks,
    report: { asked: numbers.length, delivered: blocks.length, requests, bytes, elapsedMs, ...checks, fault },
  };
}

function checked(number: number, result: unknown): SignedBlock {
  if (result instanceof NodeError) throw result;
  const transactions = transactionsOf(number, result);
  if (!transactions) throw new NodeError("unavailable", `has no get_block for block ${number}`);
  const { transaction_ids: ids } = result as Partial<SignedBlock>;
  const named = Array.isArray(ids) && ids.length === transactions.length && ids.every((id) => TRANSACTION_ID.test(id));
  if (named) return result as SignedBlock;
  throw new NodeError("bad-reply", `sent block ${number} without its transactions' ids`);
}
