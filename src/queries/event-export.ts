import { RequestError } from "../contract/errors.ts";
import type { BlockRange, WalletEvent } from "../events/event.ts";
import { OP_TYPES } from "../events/operations.ts";
import { type PageQuery, readPage } from "../store/read/pages.ts";
import type { Reader } from "../store/read/reader.ts";

// A read's rows stay in memory until the client takes them, so their size is bounded as well as their number.
export const CHARACTERS_PER_READ = 500_000;
export const CHARACTERS_BESIDES_TEXT = 200;
const FIRST_READ_ROWS = 250;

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

  async read(signal?: AbortSignal): Promise<WalletEvent[]> {
    const events = await this.reader.snapshot(async (sql, served) => {
      if (served.first > this.window.first || served.irreversible < this.window.last) {
        throw new RequestError("unavailable", "the served blocks changed during the export; try again");
      }
      return readPage(sql, this.window, { ...this.query, limit: this.rowsPerRead + 1 });
    }, signal);
    this.done = events.splice(this.countFitting(events)).length === 0;
    const last = events.at(-1);
    if (last) this.query.before = { block: last.block_num, seq: last.block_seq };
    return events;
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
}
