import { isDeepStrictEqual } from "node:util";
import { isSigned } from "../../events/event.ts";
import { isOpType } from "../../events/operations.ts";
import { parseNodeTime } from "../../events/time.ts";
import { NodeError } from "../rpc/fault.ts";
import type { Transactions } from "./doubled.ts";
import type { CheckedReply } from "./reply.ts";

/** What else `get_block` says. */
export interface BlockFacts {
  timestamp?: unknown;
  transaction_ids?: unknown[];
}

/** Throws unless the reply has the block's time and exactly its signed wallet operations: place, id and every field. */
export function checkSigned(
  { number, time, operations }: CheckedReply,
  transactions: Transactions,
  { timestamp, transaction_ids: ids }: BlockFacts,
): void {
  const byTransaction = Map.groupBy(operations.filter(isSigned), (applied) => applied.trx_in_block);
  const reported = [...byTransaction].flatMap(([transaction, list]) =>
    list.map(({ op, trx_id }, index) => ({ transaction, index, op, id: ids && trx_id })),
  );
  const expected = transactions.flatMap((list, transaction) =>
    list.map((op, index) => ({ transaction, index, op, id: ids?.[transaction] })),
  );
  const [ours, theirs] = [reported, expected].map((list) => list.filter(({ op }) => isOpType(op[0])));
  if (!isDeepStrictEqual(ours, theirs)) {
    throw new NodeError(
      "filtering",
      `reports ${ours?.length} signed wallet operations in block ${number} that differ from the ${theirs?.length} ` +
        "in get_block: it filters or misfiles its history, and is not used until it gives that block whole",
      { block: number },
    );
  }
  if (parseNodeTime(timestamp) !== time) {
    throw new NodeError("bad-reply", `gives block ${number} another time than its get_block does`, { block: number });
  }
}
