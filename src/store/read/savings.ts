import type { Position, WalletEvent } from "../../events/event.ts";
import type { Queryable } from "../connection.ts";
import { type PageQuery, readPage } from "./pages.ts";

// An account may have this many withdrawals open, so a request's end is seldom further off.
const PAGE_EVENTS = 100;

/**
 * Those of one account's savings withdrawals, given oldest first, that were paid by this block.
 * Cancellations and fills are read in step, once for all requests, and no further than the last of them ends.
 */
export async function findFilled(
  sql: Queryable,
  requests: readonly WalletEvent[],
  lastBlock: number,
): Promise<Set<WalletEvent>> {
  const filled = new Set<WalletEvent>();
  if (!requests[0]) return filled;
  const { account } = requests[0];
  const cancels = new Endings(requests, lastBlock, { account, types: ["cancel_transfer_from_savings"] });
  for (const [receiver, toReceiver] of Map.groupBy(requests, ({ counterparty }) => counterparty as string)) {
    const fills = new Endings(toReceiver, lastBlock, {
      account: receiver,
      counterparty: account,
      types: ["fill_transfer_from_savings"],
    });
    for (const request of toReceiver) {
      for (;;) {
        // An id is used again, so what ends it first counts. A block's fills come after its transactions.
        const first = fills.earliestBlock(request) < cancels.earliestBlock(request) ? fills : cancels;
        if (first.isSettled(request)) {
          if (first === fills) filled.add(request);
          break;
        }
        await first.readMore(sql);
      }
    }
  }
  return filled;
}

/** Walks forward through one type of event, and notes for each request the first later one that has its id. */
class Endings {
  private readonly waiting: Map<number | null, WalletEvent[]>;
  private readonly blocks = new Map<WalletEvent, number>();
  private from: Position;

  constructor(
    requests: readonly WalletEvent[],
    private readonly lastBlock: number,
    private readonly query: Pick<PageQuery, "account" | "counterparty" | "types">,
  ) {
    this.waiting = Map.groupBy(requests, ({ request_id }) => request_id);
    this.from = after(requests[0] as WalletEvent);
  }

  /** The block of the request's ending, or the lowest in which it may yet be found. Infinite if there is none. */
  earliestBlock(request: WalletEvent): number {
    return this.blocks.get(request) ?? this.from.block;
  }

  isSettled(request: WalletEvent): boolean {
    return this.blocks.has(request) || this.from.block === Number.POSITIVE_INFINITY;
  }

  async readMore(sql: Queryable): Promise<void> {
    const query = { ...this.query, from: this.from, oldestFirst: true, limit: PAGE_EVENTS };
    const endings = await readPage(sql, { first: 0, last: this.lastBlock }, query);
    for (const ending of endings) {
      const waiting = this.waiting.get(ending.request_id);
      while (waiting?.[0] && isBefore(waiting[0], ending)) {
        this.blocks.set(waiting.shift() as WalletEvent, ending.block_num);
      }
    }
    const last = endings[PAGE_EVENTS - 1];
    this.from = last ? after(last) : { block: Number.POSITIVE_INFINITY, seq: 0 };
  }
}

function after(event: WalletEvent): Position {
  return { block: event.block_num, seq: event.block_seq + 1 };
}

function isBefore(event: WalletEvent, other: WalletEvent): boolean {
  return (event.block_num - other.block_num || event.block_seq - other.block_seq) < 0;
}
