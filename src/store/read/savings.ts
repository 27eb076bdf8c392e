import type { WalletEvent } from "../../events/event.ts";
import type { OpType } from "../../events/operations.ts";
import type { Queryable } from "../connection.ts";
import { readPage } from "./pages.ts";

// An account may have this many withdrawals open, so a request's end is seldom further off.
const PAGE_EVENTS = 100;

/** Whether a savings withdrawal was paid by this block. A request's id is used again, so what ends it first counts. */
export async function wasFilled(sql: Queryable, request: WalletEvent, lastBlock: number): Promise<boolean> {
  async function firstEnd(
    type: OpType,
    last: number,
    account: string,
    counterparty?: string,
  ): Promise<WalletEvent | undefined> {
    for (let after: WalletEvent | undefined = request; after; ) {
      const from = { block: after.block_num, seq: after.block_seq + 1 };
      const query = { account, counterparty, types: [type], from, oldestFirst: true, limit: PAGE_EVENTS };
      const events: WalletEvent[] = await readPage(sql, { first: 0, last }, query);
      const end = events.find(({ request_id }) => request_id === request.request_id);
      if (end) return end;
      after = events[PAGE_EVENTS - 1];
    }
    return undefined;
  }
  const cancel = await firstEnd("cancel_transfer_from_savings", lastBlock, request.account);
  // A block's fills come after its transactions.
  const before = cancel ? cancel.block_num - 1 : lastBlock;
  return (
    (await firstEnd("fill_transfer_from_savings", before, request.counterparty as string, request.account)) !==
    undefined
  );
}
