import type { Owner } from "../../contract/owner.ts";
import { BLOCK_SECONDS } from "../../events/time.ts";
import type { Zone } from "../../events/zone.ts";
import { addChanges, type Balances, noBalances } from "../../ledger/balances.ts";
import type { Basis } from "../../ledger/entry.ts";
import type { Prices } from "../../ledger/prices.ts";
import type { Sums } from "../../ledger/sums.ts";
import { readSumsOfAll } from "../../store/ledger/entries.ts";
import { type Mark, readMarksAt } from "../../store/ledger/pay.ts";
import { readList } from "../../store/read/gathering.ts";
import { AccountLedger, GENESIS, type Snapshot } from "./account.ts";

export interface Figures {
  balances: Balances;
  basis: Basis;
}

export type SummedFigures = Figures & { sums: Sums };

export function sumOf(parts: readonly Figures[]): Figures {
  if (parts.length === 1) return parts[0] as Figures;
  const balances = noBalances();
  for (const part of parts) addChanges(balances, part.balances);
  return { balances, basis: parts.some(({ basis }) => basis === "estimated") ? "estimated" : "exact" };
}

/** The ledgers of one owner's accounts in one snapshot. Lists of lists have the accounts outside, in their order. */
export class OwnerLedger {
  /** It stands for all in what does not depend on the account. */
  readonly first: AccountLedger;
  /** Only if there are several. */
  readonly owned: ReadonlySet<string> | undefined;

  constructor(
    readonly ledgers: readonly AccountLedger[],
    readonly zone: Zone,
    readonly prices?: Prices,
  ) {
    this.first = ledgers[0] as AccountLedger;
    this.owned = ledgers.length > 1 ? new Set(ledgers.map(({ name }) => name)) : undefined;
  }

  static async open(snapshot: Snapshot, owner: Owner): Promise<OwnerLedger> {
    return OwnerLedger.of(snapshot, owner, await AccountLedger.openAll(snapshot, owner.accounts));
  }

  static async of(
    snapshot: Snapshot,
    { zone, currency }: Owner,
    ledgers: readonly AccountLedger[],
  ): Promise<OwnerLedger> {
    const prices = currency ? await snapshot.facts.pricesIn(snapshot.sql, snapshot.tip, currency) : undefined;
    return new OwnerLedger(ledgers, zone, prices);
  }

  /** The last block before each of these rising times. */
  marksBefore(times: readonly number[]): Promise<Mark[][]> {
    return this.marksOfAll((ledger) => ledger.marksBefore(times));
  }

  marksAt(block: number): Promise<Mark[][]> {
    return this.marksOfAll(async (ledger) => [await ledger.markAt(block)]);
  }

  /** Before the chain began, which is if `end` is, nobody held anything. */
  async figuresAt(marks: readonly Mark[][], end?: number): Promise<SummedFigures[][]> {
    const { ledgers } = this;
    const wanted = ledgers.map(({ name, kept }, place) => ({ account: name, kept, marks: marks[place] as Mark[] }));
    const { sql, gathering } = this.first.snapshot;
    const sums = await readList(gathering, "sums", wanted, (all) => readSumsOfAll(sql, all));
    return ledgers.map((ledger, place) =>
      (marks[place] as Mark[]).map(({ number }, at) => {
        const own = sums[place]?.[at] as Sums;
        const { balances, basis } = ledger.figuresAt(own, number, end);
        return { balances, basis, sums: own };
      }),
    );
  }

  /** At the end of each of these rising blocks. Only pay needs a block to be read. */
  async figuresAfter(blocks: readonly number[]): Promise<SummedFigures[][]> {
    const inChain = blocks.filter((block) => block > 0);
    const plain = blocks.map((number) => ({ ...GENESIS, number, closesDay: false }));
    const marks = await Promise.all(
      this.ledgers.map(async ({ sql, name, isPaid }) =>
        isPaid
          ? [...plain.slice(0, blocks.length - inChain.length), ...(await readMarksAt(sql, name, inChain))]
          : plain,
      ),
    );
    return this.figuresAt(marks);
  }

  /** Whose price a figure takes that closes a period before `end`: the owner's last day, as far as the ledger has come. */
  closingDay(end: number, mark: Mark): number {
    return this.zone.dayOf(end <= this.first.newest.time + BLOCK_SECONDS ? end - 1 : mark.time);
  }

  private marksOfAll(read: (ledger: AccountLedger) => Promise<Mark[]>): Promise<Mark[][]> {
    let shared: Promise<Mark[]> | undefined;
    return Promise.all(
      this.ledgers.map((ledger) => {
        if (ledger.isPaid) return read(ledger);
        shared ??= read(ledger);
        return shared;
      }),
    );
  }
}
