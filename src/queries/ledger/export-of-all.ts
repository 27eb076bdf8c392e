import type { Owner } from "../../contract/owner.ts";
import type { Adjustments } from "../../ledger/adjustments.ts";
import { isNothing } from "../../ledger/balances.ts";
import { readKnownNames } from "../../store/ledger/accounts.ts";
import { AccountLedger, type Snapshot } from "./account.ts";
import { listEntries } from "./entries.ts";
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
import { type Figures, OwnerLedger } from "./owner.ts";
import { requireEveryAccount } from "./top.ts";

const ROWS_PER_READ = 2500;
const MOST_ACCOUNTS_PER_READ = 1000;

/** Every account's ledger by name, each as its own export has it but without events. An opening of nothing is left out. */
export class ExportOfAll {
  done = false;
  /** The last account that is whole, and the one that the last read ended in. */
  private after = "";
  private begun: { name: string; resume: Search["resume"]; adjustments: Adjustments } | undefined;
  private accountsPerRead = 16;

  private constructor(
    private readonly source: ExportSource,
    readonly start: Extent & Terms,
    private readonly newest: number,
  ) {}

  static open(
    source: ExportSource,
    { zone, currency }: Omit<Owner, "accounts">,
    signal?: AbortSignal,
  ): Promise<ExportOfAll> {
    return source.snapshot(async (snapshot) => {
      const any = await requireEveryAccount(snapshot);
      const prices = currency ? await snapshot.facts.pricesIn(snapshot.sql, snapshot.tip, currency) : undefined;
      return new ExportOfAll(source, { ...(await extentOf(any, snapshot, source)), zone, prices }, any.newest.time);
    }, signal);
  }

  read(signal?: AbortSignal): Promise<ExportedEntry[]> {
    return this.source.snapshot((snapshot) => this.readFrom(snapshot), signal);
  }

  private async readFrom(snapshot: Snapshot): Promise<ExportedEntry[]> {
    const { start, begun, accountsPerRead } = this;
    const search = { ...this.source.search, period: start.searched };
    const later = await readKnownNames(snapshot.sql, begun?.name ?? this.after, accountsPerRead);
    const names = begun ? [begun.name, ...later] : later;
    const ledgers = snapshot.tip.ledgerBlock > 0 ? await AccountLedger.openAll(snapshot, names) : [];
    if (names.length > 0 || snapshot.tip.ledgerBlock === 0) requireBuild(start.build, ledgers[0]);
    if (begun) (ledgers[0] as AccountLedger).adjustments = begun.adjustments;
    const owner = new OwnerLedger(ledgers, start.zone);
    const { from, to } = this.source.search.period;
    const openings =
      names.length > 0 && listsOpening(search) ? await owner.figuresAt(await owner.marksBefore([from]), to) : undefined;

    const [piece, rows] = [new Piece(ROWS_PER_READ), [] as ExportedEntry[]];
    for (const [place, ledger] of ledgers.entries()) {
      const [{ name, adjustments }, taken] = [ledger, piece.listed.length];
      const listing = {
        ...search,
        resume: place === 0 ? begun?.resume : undefined,
        expected: ROWS_PER_READ - taken + 1,
      };
      const resume = ledger.hasMoved && (await piece.take(listEntries(ledger, listing)));
      for (const { entry } of piece.listed.slice(taken)) rows.push({ entry });
      if (resume) {
        [this.begun, this.accountsPerRead] = [{ name, resume, adjustments }, place + 2];
        return rows;
      }
      const opening = openings?.[place]?.[0] as Figures | undefined;
      if (opening && !isNothing(opening.balances)) rows.push(balanceRow(name, opening, start, 0, this.newest));
    }
    [this.after, this.begun] = [names.at(-1) ?? this.after, undefined];
    this.done = later.length < accountsPerRead;
    this.accountsPerRead = Math.min(2 * accountsPerRead, MOST_ACCOUNTS_PER_READ);
    return rows;
  }
}
