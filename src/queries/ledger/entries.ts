import type { LedgerEntry } from "../../contract/ledger.ts";
import { MAX_INT32, type Position } from "../../events/event.ts";
import { formatTime, type Period } from "../../events/time.ts";
import { addChanges, type Changes, FIELDS } from "../../ledger/balances.ts";
import type { EntryKind } from "../../ledger/entry.ts";
import { noSums, type Sums } from "../../ledger/sums.ts";
import { entriesDownFrom, isWithin } from "../../store/ledger/entries.ts";
import { type EntryFilter, matches } from "../../store/ledger/keys.ts";
import type { Moment, StoredEntry } from "../../store/ledger/pages.ts";
import { dailyKindOf, dayOf, isDaily, type Mark } from "../../store/ledger/pay.ts";
import { type AccountLedger, GENESIS } from "./account.ts";
import { describeAmounts, describeRate } from "./answers.ts";

export interface Listing extends EntryFilter {
  period: Period;
  /** The position of the last entry that the caller has. */
  before?: Position;
  expected: number;
}

type Listed = Omit<StoredEntry, "index">;

/** Newest first: the pay of a day that the period ends in, the stored entries, and the opening. */
export async function* listEntries(
  ledger: AccountLedger,
  { period, before, expected, ...filter }: Listing,
): AsyncGenerator<{ entry: LedgerEntry; position: Position }> {
  const { opening, name } = ledger;
  const [start, end] = (await ledger.marksBefore([period.from, period.to])) as [Mark, Mark];
  const plain = (kind: EntryKind, changes: Changes, { number, time, rate }: Moment): Listed => {
    return { kind, changes, number, time, rate, counterparty: null, trxId: null, memo: null, unlisted: undefined };
  };
  function* describe(entry: Listed, sums: Sums, seq: number) {
    const clipped = isDaily(entry.kind) && dayOf(entry.time) === dayOf(start.time);
    const changes = clipped ? without(entry.changes, start.unlisted) : entry.changes;
    if (Object.keys(changes).length === 0) return;
    const balances = ledger.balancesIn(sums);
    if (entry.unlisted) addChanges(balances, entry.unlisted);
    yield {
      position: { block: entry.number, seq },
      entry: {
        block_num: entry.number,
        timestamp: formatTime(entry.time),
        kind: entry.kind,
        counterparty: entry.counterparty,
        trx_id: entry.trxId,
        memo: entry.memo,
        changes: describeAmounts(changes),
        balances: describeAmounts(balances),
        vesting_rate: describeRate(entry.rate),
        basis: ledger.basisAt(entry.number),
      },
    };
  }

  const pay = end.unlisted && plain(dailyKindOf(name), end.unlisted, end);
  if (!before && pay && matches(filter, pay)) {
    const [sums] = await ledger.sumsAt([end]);
    yield* describe(pay, sums as Sums, MAX_INT32);
  }
  // After such an entry, the day's stored one would list the same pay again.
  const last =
    before?.seq === MAX_INT32 && before.block <= end.number ? { ...end, number: before.block, closesDay: false } : end;
  const block = Math.min(last.number, before?.block ?? MAX_INT32);
  const search = { block, before: before?.seq, downTo: start.number, filter, expected };
  for await (const { entry, sums } of entriesDownFrom(ledger.sql, name, ledger.kept, search))
    if (isWithin(entry, last) && !isWithin(entry, start)) yield* describe(entry, sums, entry.index);
  const first = plain("opening", opening, GENESIS);
  if (period.from <= GENESIS.time && period.to > GENESIS.time && matches(filter, first))
    yield* describe(first, noSums(), 0);
}

function without(changes: Changes, part: Changes = {}): Changes {
  const rest = FIELDS.map((field) => [field, (changes[field] ?? 0n) - (part[field] ?? 0n)]);
  return Object.fromEntries(rest.filter(([, units]) => units !== 0n));
}
