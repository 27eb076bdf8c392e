import { RequestError } from "../contract/errors.ts";
import { dependsOnFill, type Effect, effectOf, isOwnPowerDown, routedAway } from "../events/effects.ts";
import type { BlockRange, WalletEvent } from "../events/event.ts";
import { OP_TYPES } from "../events/operations.ts";
import type { Queryable } from "../store/connection.ts";
import { readBlockEvents } from "../store/read/blocks.ts";
import { type PageQuery, readPage } from "../store/read/pages.ts";
import type { Reader } from "../store/read/reader.ts";
import { findFilled } from "../store/read/savings.ts";

// A read's rows stay in memory until the client takes them, so their size is bounded as well as their number.
export const CHARACTERS_PER_READ = 500_000;
export const CHARACTERS_BESIDES_TEXT = 200;
const FIRST_READ_ROWS = 250;

export interface Entry {
  event: WalletEvent;
  effect: Effect;
  routed: string | null;
}

export function noHistory(account: string): RequestError {
  return new RequestError("not-found", `${account} has no history; check the spelling`);
}

/** An account's events in a fixed window of irreversible blocks. Each read is a short transaction of its own. */
export class EventExport {
  done = false;
  private rowsPerRead = FIRST_READ_ROWS;

  constructor(
    private readonly reader: Reader,
    readonly window: BlockRange,
    readonly query: Omit<PageQuery, "limit">,
  ) {}

  async read(signal?: AbortSignal): Promise<Entry[]> {
    const { entries, done } = await this.reader.snapshot(async (sql, served) => {
      if (served.first > this.window.first || served.irreversible < this.window.last) {
        throw new RequestError("unavailable", "the served blocks changed during the export; try again");
      }
      const events = await readPage(sql, this.window, { ...this.query, limit: this.rowsPerRead + 1 });
      const more = events.splice(this.countFitting(events)).length > 0;
      return { entries: await this.entriesOf(sql, events), done: !more };
    }, signal);
    const last = entries.at(-1)?.event;
    if (last) this.query.before = { block: last.block_num, seq: last.block_seq };
    this.done = done;
    return entries;
  }

  /** Tells a quiet period from a name that has no event at all. */
  async requireHistory(signal?: AbortSignal): Promise<void> {
    const { account } = this.query;
    const any = await this.reader.snapshot(
      (sql) => readPage(sql, this.window, { account, types: OP_TYPES, limit: 1 }),
      signal,
    );
    if (any.length === 0) throw noHistory(account);
  }

  /** How many of the events make one read. The next read asks for as many as would fit at their size. */
  private countFitting(events: readonly WalletEvent[]): number {
    const most = Math.min(events.length, this.rowsPerRead);
    let [count, characters] = [0, 0];
    while (count < most && characters < CHARACTERS_PER_READ) {
      const { memo, permlink } = events[count++] as WalletEvent;
      characters += CHARACTERS_BESIDES_TEXT + ((memo ?? permlink)?.length ?? 0);
    }
    if (count > 0) this.rowsPerRead = Math.ceil((count * CHARACTERS_PER_READ) / characters);
    return count;
  }

  private async entriesOf(sql: Queryable, events: readonly WalletEvent[]): Promise<Entry[]> {
    const filled = await findFilled(sql, events.filter(dependsOnFill).reverse(), this.window.last);
    const routes = new Map<WalletEvent, string | null>();
    for (const event of events.filter(isOwnPowerDown)) {
      const block = { first: event.block_num, last: event.block_num };
      routes.set(event, routedAway(event, await readBlockEvents(sql, block, event.op_type)));
    }
    return events.map((event) => {
      const routed = routes.get(event) ?? null;
      return { event, effect: routed ? "routed_out" : effectOf(event, filled.has(event)), routed };
    });
  }
}
