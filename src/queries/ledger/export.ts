import { RequestError } from "../../contract/errors.ts";
import { labelOf, type Owner } from "../../contract/owner.ts";
import { startOfInterval } from "../../contract/series.ts";
import { kindsOf } from "../../events/kinds.ts";
import { isOpType } from "../../events/operations.ts";
import type { Adjustments } from "../../ledger/adjustments.ts";
import { isNothing } from "../../ledger/balances.ts";
import type { ListedEntry } from "../../ledger/entry.ts";
import { type EventPlace, readEventsAt } from "../../store/read/events-at.ts";
import { noHistory } from "../history/export.ts";
import { AccountLedger, GENESIS } from "./account.ts";
import {
  balanceRow,
  type ExportedEntry,
  type ExportSource,
  type Extent,
  extentOf,
  listsOpening,
  Piece,
  requireBuild,
  type Search,
  type Terms,
} from "./exported.ts";
import { addOthersBalances, listOwnerEntries } from "./merge.ts";
import { type Figures, OwnerLedger, sumOf } from "./owner.ts";

interface Start extends Extent, Terms {
  accounts: readonly string[];
  adjustments: Adjustments[];
  /** All that was held at each end of the period, whatever the filter. */
  opening: ExportedEntry;
  closing: ExportedEntry;
}

/** An owner's ledger as it stood when the export opened. Each read is a short transaction of its own. */
export class LedgerExport {
  done = false;
  rowsPerRead = 1000;
  /** Without them, a row has no event, and only its own account's balances. */
  withDetails = true;
  private readonly search: Search;

  private constructor(
    private readonly source: ExportSource,
    readonly start: Start,
  ) {
    this.search = { ...source.search, period: start.searched };
  }

  static open(source: ExportSource, wanted: Owner, signal?: AbortSignal): Promise<LedgerExport> {
    const [{ from, to }, { accounts }] = [source.search.period, wanted];
    return source.snapshot(async (snapshot) => {
      try {
        const owner = await OwnerLedger.open(snapshot, wanted);
        const { ledgers, first, zone, prices, owned } = owner;
        for (const { name, kept, opening, adjustments } of ledgers)
          if (kept.unknown && isNothing(opening) && adjustments.unexplained.length === 0) throw noHistory(name);
        const extent = await extentOf(first, snapshot, source);
        const figures = await owner.figuresAt(await owner.marksBefore([from, to]), to);
        const rowAt = (side: 0 | 1): ExportedEntry =>
          balanceRow(
            labelOf(accounts),
            sumOf(figures.map((own) => own[side] as Figures)),
            extent,
            side,
            first.newest.time,
          );
        const adjustments = ledgers.map((ledger) => ledger.adjustments);
        return new LedgerExport(source, {
          ...extent,
          zone,
          prices,
          owned,
          accounts,
          adjustments,
          opening: rowAt(0),
          closing: rowAt(1),
        });
      } catch (error) {
        if ((error as RequestError).reason !== "incomplete") throw error;
        throw new RequestError("incomplete", `${(error as RequestError).message}. format=events needs no ledger`);
      }
    }, signal);
  }

  get isFiltered(): boolean {
    return this.search.kinds !== undefined || !listsOpening(this.search);
  }

  /** The vesting rate at the end of each of the owner's months in the period, and at the period's own. Oldest first. */
  async monthEnds(signal?: AbortSignal): Promise<{ before: number; rate: bigint }[]> {
    const { period, closing, zone } = this.start;
    const monthOf = (end: number): number => startOfInterval(end - 1, "month", zone);
    const times: number[] = [];
    for (let time = monthOf(period.to); time > Math.max(period.from, GENESIS.time); time = monthOf(time))
      times.unshift(time);
    const marks = times.length > 0 ? await this.again(({ first }) => first.marksBefore(times), signal) : [];
    const ends = marks.map(({ rate }, place) => ({ before: times[place] as number, rate }));
    return [...ends, { before: period.to, rate: closing.entry.rate }];
  }

  /** Newest first. The last row is the opening balance, unless a filter keeps the rows from adding up. */
  async read(signal?: AbortSignal): Promise<ExportedEntry[]> {
    const { search, rowsPerRead } = this;
    const { rows, resume } = await this.again(async (owner) => {
      const piece = new Piece(rowsPerRead);
      const resume = await piece.take(await listOwnerEntries(owner, { ...search, expected: rowsPerRead + 1 }));
      const entries = piece.listed.map(({ entry }) => entry);
      if (this.withDetails) await addOthersBalances(owner, piece.listed);
      const events = this.withDetails ? await readEventsAt(owner.first.sql, entries.map(eventPlaceOf)) : [];
      return { rows: entries.map((entry, place): ExportedEntry => ({ entry, event: events[place] })), resume };
    }, signal);
    [search.resume, this.done] = [resume, !resume];
    if (this.done && listsOpening(search)) rows.push(this.start.opening);
    return rows;
  }

  private again<T>(work: (owner: OwnerLedger) => Promise<T>, signal?: AbortSignal): Promise<T> {
    const { accounts, adjustments, build, zone } = this.start;
    return this.source.snapshot(async (snapshot) => {
      const ledgers = snapshot.tip.ledgerBlock > 0 ? await AccountLedger.openAll(snapshot, accounts) : [];
      requireBuild(build, ledgers[0]);
      for (const [place, ledger] of ledgers.entries()) ledger.adjustments = adjustments[place] as Adjustments;
      return work(new OwnerLedger(ledgers, zone));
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
