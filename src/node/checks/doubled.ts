import { type AppliedOperation, isSigned, type Operation } from "../../events/event.ts";
import { NodeError } from "../rpc/fault.ts";
import { type CheckedReply, copiesIn, mayWrap, virtualKey } from "./reply.ts";

/** The operations of each transaction, from `get_block`, which no history plugin can double or filter. */
export type Transactions = Operation[][];

/** Undefined when the node does not serve the block. */
export function transactionsOf(number: number, result: unknown): Transactions | undefined {
  if (result === null || (result instanceof NodeError && result.fault.kind === "unsupported")) return undefined;
  if (result instanceof NodeError) throw result;
  const { transactions, block_id } = result as { transactions?: { operations?: Operation[] }[]; block_id?: unknown };
  const lists = Array.isArray(transactions) ? transactions.map((transaction) => transaction?.operations) : undefined;
  if (!lists?.every((list) => Array.isArray(list) && list.every(Array.isArray)) || heightOf(block_id) !== number) {
    throw new NodeError("bad-reply", `sent a wrong or malformed get_block reply for block ${number}`);
  }
  return lists as Transactions;
}

/** A block's id starts with its number. */
export function heightOf(blockId: unknown): number | undefined {
  if (typeof blockId !== "string" || !/^[0-9a-f]{40}$/.test(blockId)) return undefined;
  return Number.parseInt(blockId.slice(0, 8), 16);
}

/** The true block behind a doubled reply. `transactions` settles the signed operations where the reply alone cannot. */
export function undouble(
  { number, operations }: Pick<CheckedReply, "number" | "operations">,
  transactions: Transactions | undefined,
): AppliedOperation[] {
  const copies = copiesIn(operations);
  const wraps = mayWrap(operations);
  const groups = new Map<string, AppliedOperation[]>();
  for (const applied of operations) {
    const key = isSigned(applied) ? String(applied.trx_in_block) : virtualKey(applied);
    if (!groups.get(key)?.push(applied)) groups.set(key, [applied]);
  }
  return [...groups.values()].flatMap((group) => {
    const first = group[0] as AppliedOperation;
    if (!isSigned(first)) {
      const once = firstCopy(group, wraps ? copies || 1 : group.length);
      if (once) return once;
      throw new NodeError("bad-reply", `gave one number to two virtual operations of block ${number}`);
    }
    const once = copies > 1 ? firstCopy(group, copies) : undefined;
    const signed = transactions?.[first.trx_in_block];
    if (once && (!signed || signed.length === once.length)) return once;
    if (signed) return signed.map((op) => ({ ...first, op }));
    if (transactions) throw new NodeError("bad-reply", `sent a transaction that block ${number} does not hold`);
    throw new NodeError("unavailable", `doubles block ${number} unevenly, and has no get_block to settle it`);
  });
}

/** Undefined unless the list is the same operations so many times over. */
function firstCopy(list: readonly AppliedOperation[], copies: number): AppliedOperation[] | undefined {
  const once = list.slice(0, list.length / copies);
  const repeats = (applied: AppliedOperation, index: number): boolean =>
    substanceOf(applied) === substanceOf(once[index % once.length] as AppliedOperation);
  return list.length % copies === 0 && list.every(repeats) ? once : undefined;
}

// A virtual operation's transaction id may be left over from any transaction.
function substanceOf({ op: [type, body] }: AppliedOperation): string {
  return JSON.stringify([type, { ...body, trx_id: undefined }]);
}
