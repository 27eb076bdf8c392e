import { RequestError } from "../../contract/errors.ts";
import type { LedgerEntry } from "../../contract/ledger.ts";
import type { BlockRange, Position } from "../../events/event.ts";
import { formatTime, type Period } from "../../events/time.ts";
import { isDaily } from "../../store/ledger/pay.ts";
import type { Reader } from "../../store/read/reader.ts";
import { type Completeness, IncompleteError } from "../completeness.ts";
import { CHARACTERS_BESIDES_TEXT, CHARACTERS_PER_READ, noHistory } from "../history/export.ts";
import { AccountLedger, GENESIS } from "./account.ts";
import { describeAmounts, describeRate } from "./answers.ts";
import { type Listing, listEntries } from "./entries.ts";
import { EntryEvents } from "./entry-events.ts";
import { type LedgerRow, rowOf } from "./rows.ts";

type Search = Omit<Listing, "expected">;

/** An account's ledger for a period whose end is fixed when it opens. Each read is a short transaction of its own. */
export class LedgerExport {
  done = false;
  rowsPerRead = 1000;
  withEvents = true;
  private readonly events: EntryEvents;

  private constructor(
    private readonly reader: Reader,
    readonly account: string,
    private readonly search: Search,
    /** All that the account held at each end of the period, whatever the filter. */
    readonly opening: LedgerRow,
    readonly closing: LedgerRow,
    /** The blocks that the ledger had then. */
    readonly window: BlockRange,
  ) {
    this.events = new EntryEvents(account);
  }

  static open(
    reader: Reader,
    account: string,
    search: Search,
    completeness: Completeness,
    signal?: AbortSignal,
  ): Promise<LedgerExport> {
    return reader.snapshot(async (sql, window) => {
      try {
        const ledger = await AccountLedger.open(sql, window, account);
        if (ledger.kept.unknown && Object.keys(ledger.opening).length === 0) throw noHistory(account);
        const marks = await ledger.marksBefore([search.period.from, search.period.to]);
        // Also without a `to`: nobody checks a file for lag.
        completeness.requireEnd(ledger.newest.time, search.period.to);
        const sums = await ledger.sumsAt(marks);
        // No balance is known for a time that is still to come.
        const start = Math.min(search.period.from, ledger.newest.time);
        const carriedOver = search.period.from > GENESIS.time || search.period.to <= GENESIS.time;
        const [opening, closing] = marks.map(({ number, time: blockTime, rate }, place) => {
          const time = Math.min(blockTime, search.period.to - 1);
          const balances = describeAmounts(ledger.balancesBefore(search.period.to, sums[place] as bigint[]));
          const entry: LedgerEntry = {
            block_num: number,
            timestamp: formatTime(place === 0 ? Math.max(time, start) : time),
            kind: "opening",
            counterparty: null,
            trx_id: null,
            memo: null,
            changes: balances,
            balances,
            vesting_rate: describeRate(rate),
            basis: ledger.basisAt(number),
          };
          return { ...rowOf(account, entry, "opening"), carriedOver };
        }) as [LedgerRow, LedgerRow];
        const to = Math.min(search.period.to, (marks[1]?.time as number) + 1);
        const period: Period = { from: Math.min(search.period.from, to), to };
        return new LedgerExport(reader, account, { ...search, period }, opening, closing, {
          first: 1,
          last: ledger.state.height,
        });
      } catch (error) {
        if (!(error instanceof IncompleteError)) throw error;
        throw new RequestError("incomplete", `${error.explained().message}. format=events needs no ledger`);
      }
    }, signal);
  }

  get isFiltered(): boolean {
    return this.search.kinds !== undefined || this.isFilteredBesidesKinds;
  }

  private get isFilteredBesidesKinds(): boolean {
    const { counterparty, direction, memo } = this.search;
    return (counterparty ?? direction ?? memo) !== undefined;
  }

  /** Newest first. The last row is the opening balance, unless a filter keeps the rows from adding up. */
  async read(signal?: AbortSignal): Promise<LedgerRow[]> {
    const { account, search } = this;
    const { listed, more, candidates } = await this.reader.snapshot(async (sql, window) => {
      const ledger = await AccountLedger.open(sql, window, account);
      if (ledger.state.height < this.closing.entry.block_num)
        throw new RequestError("unavailable", "the ledger was rebuilt during the export; try again");
      const listed: { entry: LedgerEntry; position: Position }[] = [];
      let [characters, more] = [0, false];
      for await (const item of listEntries(ledger, { ...search, expected: this.rowsPerRead + 1 })) {
        if (item.entry.kind === "opening") break;
        more = listed.length === this.rowsPerRead || characters >= CHARACTERS_PER_READ;
        if (more) break;
        listed.push(item);
        characters += CHARACTERS_BESIDES_TEXT + (item.entry.memo?.length ?? 0);
      }
      const entries = this.withEvents ? listed.map(({ entry }) => entry) : [];
      return { listed, more, candidates: await this.events.read(sql, entries) };
    }, signal);
    const rows = listed.map(({ entry, position }, place) =>
      rowOf(account, entry, isDaily(entry.kind) ? "daily" : position.seq, this.events.take(entry, candidates[place])),
    );
    search.before = listed.at(-1)?.position;
    this.done = !more;
    const opens = !this.isFilteredBesidesKinds && (search.kinds?.includes("opening") ?? true);
    if (this.done && opens) rows.push(this.opening);
    return rows;
  }
}
