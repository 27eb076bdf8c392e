import { MAX_INT32, type Position } from "../../events/event.ts";
import { dayOf, type Period } from "../../events/time.ts";
import type { Unexplained } from "../../ledger/adjustments.ts";
import { type Changes, isNothing, plus } from "../../ledger/balances.ts";
import { type Entry, type ListedEntry, type Moment, plainEntry } from "../../ledger/entry.ts";
import { noSums, type Sums } from "../../ledger/sums.ts";
import { entriesDownFrom, isWithin } from "../../store/ledger/entries.ts";
import { type EntryFilter, matches } from "../../store/ledger/keys.ts";
import { dailyKindOf, isDaily, type Mark } from "../../store/ledger/pay.ts";
import { type AccountLedger, GENESIS } from "./account.ts";

// A block's entries come in the order of their index, then what is unexplained, then the day's pay.
export const [UNEXPLAINED, DAILY] = [MAX_INT32 - 1, MAX_INT32];

export interface Listing extends EntryFilter {
  period: Period;
  /** The newest entry that is wanted, where an earlier listing is resumed. */
  resume?: Position;
  /** No entry of an earlier block is wanted. */
  lowest?: number;
  expected: number;
}

export interface Listed {
  entry: ListedEntry;
  position: Position;
}

/**
 * Newest first: the pay of a day that the period ends in, the stored and the unexplained entries, and the opening.
 * They come in runs that are not empty, since awaiting each would cost as much as working it out.
 */
export async function* listEntries(
  ledger: AccountLedger,
  { period, resume, lowest = 0, expected, ...filter }: Listing,
): AsyncGenerator<Listed[]> {
  const { opening, name, adjustments } = ledger;
  const [start, end] = (await ledger.marksBefore([period.from, period.to])) as [Mark, Mark];
  const upTo = resume ?? { block: MAX_INT32, seq: DAILY };
  const isWanted = (block: number, seq: number): boolean =>
    block < upTo.block || (block === upTo.block && seq <= upTo.seq);

  function listed(
    entry: Omit<Entry, "account">,
    { number, time, rate }: Moment,
    sums: Sums,
    seq: number,
    since?: number,
  ): Listed | undefined {
    const { kind, place, counterparty, trxId, memo } = entry;
    const counted = seq >= UNEXPLAINED ? number : number - 1;
    let changes: Changes = since === undefined ? adjustments.changesOf(entry, sums, counted) : entry.changes;
    if (seq === DAILY && dayOf(time) === dayOf(start.time)) changes = plus(changes, start.unlisted, -1n);
    if (isNothing(changes)) return undefined;
    const [balances, basis] = [adjustments.balancesAt(sums, counted), adjustments.basisAt(sums, number)];
    return {
      position: { block: number, seq },
      entry: {
        account: name,
        kind,
        place,
        counterparty,
        trxId,
        memo,
        changes,
        number,
        time,
        rate,
        balances,
        basis,
        since,
      },
    };
  }
  async function* atEndOf(mark: Mark, entry: Entry, seq: number, since?: number): AsyncGenerator<Listed[]> {
    const [sums] = await ledger.sumsAt([mark]);
    const found = listed(entry, mark, sums as Sums, seq, since);
    if (found) yield [found];
  }
  const unexplained = adjustments.unexplained.filter(
    ({ block, changes }) =>
      block > start.number &&
      block <= end.number &&
      isWanted(block, UNEXPLAINED) &&
      matches(filter, plainEntry(name, "unexplained", changes)),
  );
  const isUnexplainedFrom = (block: number): boolean => (unexplained.at(-1)?.block ?? -1) >= block;
  async function* unexplainedFrom(lowest: number): AsyncGenerator<Listed[]> {
    while (isUnexplainedFrom(lowest)) {
      const { block, changes, since } = unexplained.pop() as Unexplained;
      yield* atEndOf(await ledger.markAt(block), plainEntry(name, "unexplained", changes), UNEXPLAINED, since);
    }
  }

  const pay = end.unlisted && plainEntry(name, dailyKindOf(name), end.unlisted);
  if (pay && isWanted(end.number, DAILY) && matches(filter, pay)) yield* atEndOf(end, pay, DAILY);
  const before = upTo.seq < UNEXPLAINED ? upTo.seq + 1 : undefined;
  const search = {
    block: Math.min(end.number, upTo.block),
    before,
    downTo: Math.max(start.number, lowest),
    filter,
    expected,
  };
  let left = expected;
  for await (const page of entriesDownFrom(ledger.snapshot, name, ledger.kept, search)) {
    const run: Listed[] = [];
    for (const { entry, sums } of page) {
      const seq = isDaily(entry.kind) ? DAILY : entry.index;
      if (!isWithin(entry, end) || isWithin(entry, start) || !isWanted(entry.number, seq)) continue;
      const above = seq === DAILY ? entry.number + 1 : entry.number;
      if (isUnexplainedFrom(above)) {
        if (run.length > 0) yield run.splice(0);
        yield* unexplainedFrom(above);
      }
      const found = listed(entry, entry, sums, seq);
      if (!found) continue;
      run.push(found);
      if (--left === 0) yield run.splice(0);
    }
    if (run.length > 0) yield run;
  }
  yield* unexplainedFrom(0);
  const first = plainEntry(name, "opening", opening);
  const found =
    period.from <= GENESIS.time &&
    period.to > GENESIS.time &&
    isWanted(0, 0) &&
    matches(filter, first) &&
    listed(first, GENESIS, noSums(), 0);
  if (found) yield [found];
}
