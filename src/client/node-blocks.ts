import type { AppliedOperation } from "../events/event.ts";
import { transactionsOf, undouble } from "../node/checks/doubled.ts";
import { type CheckedReply, checkReply, virtualKey } from "../node/checks/reply.ts";
import { NodeError } from "../node/rpc/fault.ts";
import { failure } from "./errors.ts";
import type { Call } from "./rpc.ts";

/** How often to ask before a balancer is taken to have no node that is far enough. */
export const BALANCER_TRIES = 4;

/** Equal for two copies of an operation. A virtual one's transaction id may be left over from any transaction. */
export function identityOf(applied: AppliedOperation): string {
  const [type, body] = applied.op;
  return JSON.stringify([applied.block, virtualKey(applied), type, { ...body, trx_id: undefined }]);
}

/** As `get_ops_in_block` orders them. That differs from an account's history once the 16 bits of `virtual_op` wrap. */
export function inBlockOrder(operations: readonly AppliedOperation[]): AppliedOperation[] {
  return [...operations].sort((a, b) => a.trx_in_block - b.trx_in_block || a.virtual_op - b.virtual_op);
}

/** The last block up to this one that the node's history plugin has. It may be behind the node itself. */
export async function newestFiled(call: Call, irreversible: number): Promise<CheckedReply> {
  let missing = irreversible + 1;
  let found: CheckedReply | undefined;
  for (let step = 1; found?.number !== missing - 1; step *= 2) {
    if (missing === 1) throw failure("incomplete", "history incomplete: the node has none");
    const number = found ? Math.floor((found.number + missing) / 2) : Math.max(1, missing - step);
    try {
      found = await readBlock(call, number);
    } catch (error) {
      if (!isMissing(error)) throw error;
      missing = number;
    }
  }
  return found;
}

/** A block's operations, each as often as it happened, however often the node has filed it. */
export async function trueOperations(call: Call, number: number): Promise<AppliedOperation[]> {
  const reply = await readFiled(call, number);
  if (!reply.doubled) return reply.operations;
  // A history node need not have the plugin that serves whole blocks.
  const block = await call("condenser_api.get_block", [number]).catch(() => null);
  return undouble(reply, transactionsOf(number, block));
}

/** A block that the node is known to have. Behind a balancer, one of its nodes may not have it yet. */
export async function readFiled(call: Call, number: number): Promise<CheckedReply> {
  for (let tries = 1; ; tries++) {
    try {
      return await readBlock(call, number);
    } catch (error) {
      if (tries === BALANCER_TRIES || !isMissing(error)) throw error;
    }
  }
}

function isMissing(error: unknown): boolean {
  return error instanceof NodeError && error.fault.kind === "unavailable";
}

async function readBlock(call: Call, number: number): Promise<CheckedReply> {
  return checkReply(number, await call("condenser_api.get_ops_in_block", [number, false]));
}
