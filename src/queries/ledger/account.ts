import { RequestError } from "../../contract/errors.ts";
import { BLOCK_SECONDS, formatTime, MAX_LAG_SECONDS } from "../../events/time.ts";
import type { Adjustments } from "../../ledger/adjustments.ts";
import { type Balances, type Changes, isNothing, noBalances, rateOf } from "../../ledger/balances.ts";
import type { Basis } from "../../ledger/entry.ts";
import { chainAtGenesis, TREASURY } from "../../ledger/state.ts";
import { payIn, type Sums } from "../../ledger/sums.ts";
import { type CheckedAccount, readCheckedAccounts } from "../../store/adjustments/accounts.ts";
import { readSweep } from "../../store/adjustments/sweep.ts";
import type { Queryable } from "../../store/connection.ts";
import type { KeptAccount } from "../../store/ledger/accounts.ts";
import { readSumsAt } from "../../store/ledger/entries.ts";
import { type Mark, readMarksAt, readMarksBefore, unlistedPay } from "../../store/ledger/pay.ts";
import type { LedgerState } from "../../store/ledger/state.ts";
import type { Gathering } from "../../store/read/gathering.ts";
import type { Tip } from "../../store/read/window.ts";
import type { ChainFacts } from "./chain-facts.ts";

/** How far behind the index the ledger may be and still give its newest figures. */
export const MOST_BLOCKS_BEHIND = MAX_LAG_SECONDS / BLOCK_SECONDS;
const { time: GENESIS_TIME, fund, shares } = chainAtGenesis();

/** Before block 1. */
export const GENESIS: Mark = { number: 0, time: GENESIS_TIME, rate: rateOf(fund, shares), closesDay: true };

export function incomplete(cause: string): RequestError {
  return new RequestError("incomplete", `history incomplete: ${cause}`);
}

/** Whether every block before this time is booked. The next one cannot come sooner than a slot after the last. */
export function hasPassed({ ledgerTime }: Tip, time: number): boolean {
  return time <= ledgerTime + BLOCK_SECONDS;
}

/** One snapshot of the database, and what its thread keeps between them. */
export interface Snapshot {
  sql: Queryable;
  tip: Tip;
  facts: ChainFacts;
  /** Present while several requests share it. */
  gathering?: Gathering;
}

/** One account's ledger in one snapshot, adjustments included. It refuses whatever the ledger does not know yet. */
export class AccountLedger {
  readonly sql: Queryable;
  private readonly tip: Tip;
  readonly kept: KeptAccount;
  readonly checkedBlock: number;
  /** Whether some block has paid it, so that its marks are its own. */
  readonly isPaid: boolean;
  adjustments: Adjustments;

  private constructor(
    readonly snapshot: Snapshot,
    readonly state: LedgerState,
    readonly name: string,
    checked: CheckedAccount,
    /** Only an account that does not exist is in neither a block nor a whole sweep. */
    private readonly isNobody: boolean,
  ) {
    ({ sql: this.sql, tip: this.tip } = snapshot);
    ({ kept: this.kept, checkedBlock: this.checkedBlock, adjustments: this.adjustments } = checked);
    this.isPaid = name === TREASURY || state.pay.earners.has(name) || !isNothing(payIn(this.kept.page.sums));
  }

  /** In the order of the names. */
  static async openAll(snapshot: Snapshot, names: readonly string[]): Promise<AccountLedger[]> {
    const { sql, tip } = snapshot;
    // The tables of a ledger that is being rebuilt may be locked, so they are not touched.
    const found = tip.ledgerBlock > 0 ? await readCheckedAccounts(sql, names) : undefined;
    if (!found?.state.height) throw incomplete("the ledger is not built yet; start the indexer, or run ledger");
    const accounts = names.map((name) => found.accounts.get(name) as CheckedAccount);
    const isStranger = ({ adjustments, kept }: CheckedAccount): boolean => !adjustments.opening && kept.unknown;
    const isSwept = accounts.some(isStranger) && (await readSweep(sql)).whole;
    return accounts.map(
      (checked, place) =>
        new AccountLedger(snapshot, found.state, names[place] as string, checked, isSwept && isStranger(checked)),
    );
  }

  get exists(): boolean {
    return !this.kept.unknown || this.checkedBlock > 0;
  }

  /** Whether it may have an entry besides its opening. */
  get hasMoved(): boolean {
    return this.kept.page.count > 0 || this.isPaid || this.adjustments.unexplained.length > 0;
  }

  get opening(): Changes {
    this.requireOpening();
    return this.adjustments.opening ?? {};
  }

  get newest(): Mark {
    const { pay } = this.state;
    return { ...(pay.row?.last as Mark), closesDay: false, unlisted: unlistedPay(pay, this.name) };
  }

  /** For an answer that needs every block before `to`. Only the present and what lies beyond it get some slack. */
  requireEnd(to: number): void {
    const { tip } = this;
    const now = Date.now() / 1000;
    const isRecent = !Number.isFinite(to) || (to > now && now - tip.ledgerTime <= MAX_LAG_SECONDS);
    if (!hasPassed(tip, to) && !(isRecent && tip.irreversible - tip.ledgerBlock <= MOST_BLOCKS_BEHIND))
      throw this.endsEarly();
  }

  endsEarly(): RequestError {
    const { ledgerBlock, ledgerTime } = this.tip;
    return incomplete(
      `the ledger ends at block ${ledgerBlock}, ${formatTime(ledgerTime)}; let it catch up, or ask for no later than that`,
    );
  }

  async markAt(block: number): Promise<Mark> {
    if (block > this.state.height) throw this.endsEarly();
    return block === 0 ? GENESIS : ((await readMarksAt(this.sql, this.name, [block]))[0] as Mark);
  }

  /** The last block before each of these rising times. */
  async marksBefore(times: readonly number[]): Promise<Mark[]> {
    this.requireEnd(times.at(-1) as number);
    const { newest } = this;
    const inside = times.filter((time) => Number.isFinite(time) && time <= newest.time);
    const found =
      inside.length > 0 && this.isPaid
        ? await readMarksBefore(this.sql, this.name, inside)
        : await this.snapshot.facts.marksBefore(this.snapshot, this.state.build, inside);
    const marks = new Map(inside.map((time, place) => [time, found[place]]));
    return times.map((time) => (time > newest.time ? newest : (marks.get(time) ?? GENESIS)));
  }

  sumsAt(marks: readonly Mark[]): Promise<Sums[]> {
    return readSumsAt(this.sql, this.name, this.kept, marks);
  }

  /** For the sums at the end of a block, which is the last before `end`. Before the chain began, nobody held anything. */
  figuresAt(sums: Sums, block: number, end = Number.POSITIVE_INFINITY): { balances: Balances; basis: Basis } {
    this.requireOpening();
    const { adjustments } = this;
    const balances = end < GENESIS.time ? noBalances() : adjustments.balancesAt(sums, block);
    return { balances, basis: adjustments.basisAt(sums, block) };
  }

  private requireOpening(): void {
    if (this.adjustments.opening || this.isNobody) return;
    const advice =
      "its opening balance is not known until it is checked against the node; run audit --balances, or set LEDGER_GENESIS_FILE";
    throw incomplete(
      this.kept.unknown ? `${this.name} has no history; check the spelling. If it is right, ${advice}` : advice,
    );
  }
}
