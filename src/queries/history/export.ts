import { RequestError } from "../../contract/errors.ts";
import type { BlockRange, WalletEvent } from "../../events/event.ts";
import type { Period } from "../../events/time.ts";
import { readHeldKinds } from "../../store/read/accounts.ts";
import { type PageQuery, readPage, readPageAt } from "../../store/read/pages.ts";
import type { Reader } from "../../store/read/reader.ts";

// A read's rows stay in memory until the client takes them, so their size is bounded as well as their number.
export const CHARACTERS_PER_READ = 500_000;
export const CHARACTERS_BESIDES_TEXT = 200;
const FIRST_READ_ROWS = 250;

export function noHistory(account: string): RequestError {
  return new RequestError("not-found", `${account} has no history; check the spelling`);
}

/** An account's events in a fixed window of irreversible blocks. No connection is held between reads. */
export class EventExport {
  done = false;
  private rowsPerRead = FIRST_READ_ROWS;
  /** At which the window was last seen to be served. */
  private revision: string | undefined;

  constructor(
    private readonly reader: Reader,
    readonly window: BlockRange,
    private readonly query: Omit<PageQuery, "limit">,
    /** As far as the file is whole. */
    readonly period: Period,
  ) {}

  async read(signal?: AbortSignal): Promise<WalletEvent[]> {
    const events = await this.readPage(signal);
    this.done = events.splice(this.countFitting(events)).length === 0;
    const last = events.at(-1);
    if (last) this.query.before = { block: last.block_num, seq: last.block_seq };
    return events;
  }

  /** One statement, for as long as the database stays as it was. */
  private async readPage(signal?: AbortSignal): Promise<WalletEvent[]> {
    const { reader, window, query, revision } = this;
    const limit = this.rowsPerRead + 1;
    const events =
      revision && (await reader.read((sql) => readPageAt(sql, window, { ...query, limit }, revision), signal));
    if (events) return events;
    return reader.snapshot(async (sql, served) => {
      if (served.first > window.first || served.irreversible < window.last) {
        throw new RequestError("unavailable", "the served blocks changed during the export; try again");
      }
      query.heldKinds = await readHeldKinds(sql, query.account);
      if (query.heldKinds.length === 0) throw noHistory(query.account);
      this.revision = served.revision;
      return readPage(sql, window, { ...query, limit });
    }, signal);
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
