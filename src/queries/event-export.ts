import { RequestError } from "../contract/errors.ts";
import { dependsOnFill, type Effect, effectOf, isOwnPowerDown, routedAway, wasFilled } from "../events/effects.ts";
import type { BlockRange, WalletEvent } from "../events/event.ts";
import type { Queryable } from "../store/connection.ts";
import { readBlockEvents } from "../store/read/blocks.ts";
import { type PageQuery, readPage } from "../store/read/pages.ts";
import type { Reader } from "../store/read/reader.ts";
import { findEnding } from "../store/read/savings.ts";

const ROWS_PER_READ = 1000;

export interface Entry {
  event: WalletEvent;
  effect: Effect;
  routed: string | null;
}

/** An account's events in a fixed window of irreversible blocks. Each read is a short transaction of its own. */
export class EventExport {
  done = false;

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
      const events = await readPage(sql, this.window, { ...this.query, limit: ROWS_PER_READ + 1 });
      const more = events.splice(ROWS_PER_READ).length > 0;
      const read: Entry[] = [];
      for (const event of events) read.push(await this.entryOf(sql, event));
      return { entries: read, done: !more };
    }, signal);
    const last = entries.at(-1)?.event;
    if (last) this.query.before = { block: last.block_num, seq: last.block_seq };
    this.done = done;
    return entries;
  }

  private async entryOf(sql: Queryable, event: WalletEvent): Promise<Entry> {
    const block = { first: event.block_num, last: event.block_num };
    const routed = isOwnPowerDown(event) ? routedAway(event, await readBlockEvents(sql, block, event.op_type)) : null;
    const filled =
      dependsOnFill(event) && (await wasFilled(event, (search) => findEnding(sql, event, search), this.window.last));
    return { event, effect: routed ? "routed_out" : effectOf(event, filled), routed };
  }
}
