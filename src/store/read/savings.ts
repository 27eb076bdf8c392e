import type { EndingSearch } from "../../events/effects.ts";
import type { WalletEvent } from "../../events/event.ts";
import type { Queryable } from "../connection.ts";
import { readPage } from "./pages.ts";

// An account may have this many withdrawals open, so a request's end is seldom further off.
const PAGE_EVENTS = 100;

export async function findEnding(
  sql: Queryable,
  request: WalletEvent,
  { type, lastBlock, ...parties }: EndingSearch,
): Promise<WalletEvent | undefined> {
  for (let after: WalletEvent | undefined = request; after; ) {
    const from = { block: after.block_num, seq: after.block_seq + 1 };
    const query = { ...parties, types: [type], from, oldestFirst: true, limit: PAGE_EVENTS };
    const events: WalletEvent[] = await readPage(sql, { first: 0, last: lastBlock }, query);
    const end = events.find(({ request_id }) => request_id === request.request_id);
    if (end) return end;
    after = events[PAGE_EVENTS - 1];
  }
  return undefined;
}
