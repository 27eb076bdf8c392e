// What the exports of one owner and of all accounts share.
import { RequestError } from "../../contract/errors.ts";
import type { BlockRange, WalletEvent } from "../../events/event.ts";
import { MAX_LAG_SECONDS, type Period } from "../../events/time.ts";
import type { Zone } from "../../events/zone.ts";
import { type ListedEntry, plainEntry } from "../../ledger/entry.ts";
import type { Prices } from "../../ledger/prices.ts";
import type { Mark } from "../../store/ledger/pay.ts";
import { CHARACTERS_BESIDES_TEXT, CHARACTERS_PER_READ } from "../history/export.ts";
import { type AccountLedger, GENESIS, hasPassed, type Snapshot } from "./account.ts";
import type { Held, OwnerListing } from "./merge.ts";
import type { Figures } from "./owner.ts";

export type Search = Omit<OwnerListing, "expected">;

export interface ExportSource {
  snapshot<T>(work: (snapshot: Snapshot) => Promise<T>, signal?: AbortSignal): Promise<T>;
  search: Search;
  allowPartial: boolean;
}

export interface ExportedEntry {
  entry: ListedEntry;
  /** What it was booked from, if from an event. */
  event?: WalletEvent;
  /** It is an opening balance that another period brings in. */
  carriedOver?: boolean;
}

/** How an export's rows are to be read. */
export interface Terms {
  zone: Zone;
  prices?: Prices;
  /** The owner's accounts, if there are several. */
  owned?: ReadonlySet<string>;
}

/** What an export's rows must agree with from the first to the last. */
export interface Extent {
  build: number;
  /** The blocks that the ledger had. */
  window: BlockRange;
  /** As far as the file is whole. */
  period: Period;
  /** As it is searched, so that later blocks add nothing. */
  searched: Period;
  /** The last block before each end. */
  marks: [Mark, Mark];
}

export async function extentOf(
  ledger: AccountLedger,
  { tip }: Snapshot,
  { search, allowPartial }: ExportSource,
): Promise<Extent> {
  const { from, to } = search.period;
  const marks = (await ledger.marksBefore([from, to])) as [Mark, Mark];
  // Nobody checks a file for lag.
  if (!Number.isFinite(to) && Date.now() / 1000 - ledger.newest.time > MAX_LAG_SECONDS && !allowPartial)
    throw ledger.endsEarly();
  const end = Math.min(to, marks[1].time + 1);
  return {
    build: ledger.state.build,
    window: { first: 1, last: ledger.state.height },
    period: { from, to: hasPassed(tip, to) ? to : end },
    searched: { from: Math.min(from, end), to: end },
    marks,
  };
}

/** All that was held at the start (0) or the end (1) of the period, as a row. */
export function balanceRow(
  account: string,
  figures: Figures,
  { marks, period }: Extent,
  side: 0 | 1,
  newest: number,
): ExportedEntry {
  const [{ number, time: blockTime, rate }, { from, to }] = [marks[side], period];
  // No balance is known for a time that is still to come.
  const time = Math.max(Math.min(blockTime, to - 1), side === 0 ? Math.min(from, newest) : Number.NEGATIVE_INFINITY);
  const { balances, basis } = figures;
  return {
    entry: { ...plainEntry(account, "opening", balances), balances, basis, number, time, rate },
    carriedOver: from > GENESIS.time || to <= GENESIS.time,
  };
}

/** Only without a filter do the rows add up from an opening balance. */
export function listsOpening({ counterparty, direction, memo, kinds }: Search): boolean {
  return (counterparty ?? direction ?? memo) === undefined && (kinds?.includes("opening") ?? true);
}

/** What one read may hold. */
export class Piece {
  readonly listed: Held[] = [];
  private characters = 0;

  constructor(private readonly mostRows: number) {}

  /** Takes a list up to its opening. If it is full before that, it returns where to go on. */
  async take(runs: AsyncGenerator<Held[]>): Promise<Search["resume"]> {
    for await (const run of runs)
      for (const held of run) {
        if (held.entry.kind === "opening") return undefined;
        if (this.listed.length >= this.mostRows || this.characters >= CHARACTERS_PER_READ)
          return { ...held.position, holder: held.holder };
        this.listed.push(held);
        this.characters += CHARACTERS_BESIDES_TEXT + (held.entry.memo?.length ?? 0);
      }
    return undefined;
  }
}

export function requireBuild(build: number, ledger: AccountLedger | undefined): void {
  if (ledger?.state.build !== build)
    throw new RequestError("unavailable", "the ledger was rebuilt during the export; try again");
}
