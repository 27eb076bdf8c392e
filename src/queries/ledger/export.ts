import { RequestError } from "../../contract/errors.ts";
import { startOfInterval } from "../../contract/series.ts";
import type { BlockRange, WalletEvent } from "../../events/event.ts";
import { kindsOf } from "../../events/kinds.ts";
import { isOpType } from "../../events/operations.ts";
import { MAX_LAG_SECONDS, type Period } from "../../events/time.ts";
import type { Adjustments } from "../../ledger/adjustments.ts";
import { isNothing } from "../../ledger/balances.ts";
import { type ListedEntry, plainEntry } from "../../ledger/entry.ts";
import type { Sums } from "../../ledger/sums.ts";
import { type EventPlace, readEventsAt } from "../../store/read/events-at.ts";
import type { Reader } from "../../store/read/reader.ts";
import { CHARACTERS_BESIDES_TEXT, CHARACTERS_PER_READ, noHistory } from "../history/export.ts";
import { AccountLedger, GENESIS, hasPassed } from "./account.ts";
import { type Listing, listEntries } from "./entries.ts";

type Search = Omit<Listing, "expected">;

export interface ExportedEntry {
  entry: ListedEntry;
  /** What it was booked from, if from an event. */
  event?: WalletEvent;
  /** It is an opening balance that another period brings in. */
  carriedOver?: boolean;
}

/** What an export's rows must agree with from the first to the last. */
interface Start {
  build: number;
  adjustments: Adjustments;
  /** The blocks that the ledger had. */
  window: BlockRange;
  /** As far as the file is whole. */
  period: Period;
  /** All that the account held at each end of the period, whatever the filter. */
  opening: ExportedEntry;
  closing: ExportedEntry;
}

/** An account's ledger as it stood when the export opened. Each read is a short transaction of its own. */
export class LedgerExport {
  done = false;
  rowsPerRead = 1000;
  withEvents = true;

  private constructor(
    private readonly reader: Reader,
    private readonly account: string,
    private readonly search: Search,
    readonly start: Start,
  ) {}

  static open(
    reader: Reader,
    account: string,
    search: Search,
    allowPartial: boolean,
    signal?: AbortSignal,
  ): Promise<LedgerExport> {
    const { from, to } = search.period;
    return reader.snapshot(async (sql, tip) => {
      try {
        const ledger = await AccountLedger.open(sql, tip, account);
        const { adjustments, newest, state } = ledger;
        if (ledger.kept.unknown && isNothing(ledger.opening) && adjustments.unexplained.length === 0)
          throw noHistory(account);
        const marks = await ledger.marksBefore([from, to]);
        // Nobody checks a file for lag.
        if (!Number.isFinite(to) && Date.now() / 1000 - newest.time > MAX_LAG_SECONDS && !allowPartial)
          throw ledger.endsEarly();
        const sums = await ledger.sumsAt(marks);
        const carriedOver = from > GENESIS.time || to <= GENESIS.time;
        const [opening, closing] = marks.map(({ number, time: blockTime, rate }, place): ExportedEntry => {
          const figures = ledger.figuresAt(sums[place] as Sums, number, to);
          // No balance is known for a time that is still to come.
          const time = Math.max(Math.min(blockTime, to - 1), place === 0 ? Math.min(from, newest.time) : -Infinity);
          return {
            entry: { ...plainEntry(account, "opening", figures.balances), ...figures, number, time, rate },
            carriedOver,
          };
        }) as [ExportedEntry, ExportedEntry];
        const end = Math.min(to, (marks[1]?.time as number) + 1);
        const period = { from, to: hasPassed(tip, to) ? to : end };
        const start = {
          build: state.build,
          adjustments,
          window: { first: 1, last: state.height },
          period,
          opening,
          closing,
        };
        return new LedgerExport(reader, account, { ...search, period: { from: Math.min(from, end), to: end } }, start);
      } catch (error) {
        if ((error as RequestError).reason !== "incomplete") throw error;
        throw new RequestError("incomplete", `${(error as RequestError).message}. format=events needs no ledger`);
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

  /** The vesting rate at the end of each UTC month in the period, and at the period's own. Oldest first. */
  async monthEnds(signal?: AbortSignal): Promise<{ before: number; rate: bigint }[]> {
    const { period, closing } = this.start;
    const times: number[] = [];
    const first = Math.max(period.from, GENESIS.time);
    for (let time = startOfInterval(period.to - 1, "month"); time > first; time = startOfInterval(time - 1, "month"))
      times.unshift(time);
    const marks = times.length > 0 ? await this.again((ledger) => ledger.marksBefore(times), signal) : [];
    const ends = marks.map(({ rate }, place) => ({ before: times[place] as number, rate }));
    return [...ends, { before: period.to, rate: closing.entry.rate }];
  }

  /** Newest first. The last row is the opening balance, unless a filter keeps the rows from adding up. */
  async read(signal?: AbortSignal): Promise<ExportedEntry[]> {
    const { search, start } = this;
    const { rows, resume } = await this.again(async (ledger) => {
      const entries: ListedEntry[] = [];
      let [characters, resume] = [0, undefined as Search["resume"]];
      for await (const { entry, position } of listEntries(ledger, { ...search, expected: this.rowsPerRead + 1 })) {
        if (entry.kind === "opening") break;
        if (entries.length === this.rowsPerRead || characters >= CHARACTERS_PER_READ) {
          resume = position;
          break;
        }
        entries.push(entry);
        characters += CHARACTERS_BESIDES_TEXT + (entry.memo?.length ?? 0);
      }
      const events = this.withEvents ? await readEventsAt(ledger.sql, entries.map(eventPlaceOf)) : [];
      return { rows: entries.map((entry, place): ExportedEntry => ({ entry, event: events[place] })), resume };
    }, signal);
    [search.resume, this.done] = [resume, !resume];
    const opens = !this.isFilteredBesidesKinds && (search.kinds?.includes("opening") ?? true);
    if (this.done && opens) rows.push(start.opening);
    return rows;
  }

  private again<T>(work: (ledger: AccountLedger) => Promise<T>, signal?: AbortSignal): Promise<T> {
    return this.reader.snapshot(async (sql, tip) => {
      const ledger = tip.ledgerBlock > 0 ? await AccountLedger.open(sql, tip, this.account) : undefined;
      if (ledger?.state.build !== this.start.build)
        throw new RequestError("unavailable", "the ledger was rebuilt during the export; try again");
      ledger.adjustments = this.start.adjustments;
      return work(ledger);
    }, signal);
  }
}

/** Of some payments, only the receiver has an event. */
function eventPlaceOf({
  account,
  kind: type,
  number: block,
  place: seq,
  counterparty,
}: ListedEntry): EventPlace | undefined {
  if (!isOpType(type)) return undefined;
  const mayBeOthers = counterparty !== null && counterparty !== account && kindsOf(type).length === 1;
  return { type, block, seq, accounts: mayBeOthers ? [account, counterparty] : [account] };
}
