import type { Basis } from "../../contract/ledger.ts";
import { BLOCK_SECONDS, formatTime, MAX_LAG_SECONDS } from "../../events/time.ts";
import { type Balances, type Changes, noBalances, rateOf } from "../../ledger/balances.ts";
import { type Chain, chainAtGenesis } from "../../ledger/state.ts";
import { balancesIn, type Sums } from "../../ledger/sums.ts";
import type { Queryable } from "../../store/connection.ts";
import { type KeptAccount, readAccounts } from "../../store/ledger/accounts.ts";
import { readSumsAt } from "../../store/ledger/entries.ts";
import { type Mark, markAt, readMarksBefore, readRowOf, unlistedPay } from "../../store/ledger/pay.ts";
import { type LedgerState, readLedgerState } from "../../store/ledger/state.ts";
import type { Window } from "../../store/read/window.ts";
import { IncompleteError } from "../completeness.ts";

// How far behind the index the ledger may be and still give its newest figures, or those for a time after its last block.
const BLOCKS_BEHIND = { newest: MAX_LAG_SECONDS / BLOCK_SECONDS, named: 20 };
const { time: GENESIS_TIME, fund, shares } = chainAtGenesis();

/** Before block 1. */
export const GENESIS: Mark = { number: 0, time: GENESIS_TIME, rate: rateOf(fund, shares), closesDay: true };

/** One account's ledger in one snapshot. It refuses whatever the ledger does not know yet. */
export class AccountLedger {
  private readonly chain: Chain;

  private constructor(
    readonly sql: Queryable,
    private readonly window: Window,
    readonly state: LedgerState,
    readonly name: string,
    readonly kept: KeptAccount,
  ) {
    this.chain = state.chain as Chain;
  }

  static async open(sql: Queryable, window: Window, name: string): Promise<AccountLedger> {
    const [state, accounts] = await Promise.all([readLedgerState(sql), readAccounts(sql, [name])]);
    if (state.height === 0) throw new IncompleteError("the ledger is not built yet; start the indexer, or run ledger");
    return new AccountLedger(sql, window, state, name, accounts.get(name) as KeptAccount);
  }

  get opening(): Changes {
    const { kept, state } = this;
    if (kept.account.opening) return kept.account.opening;
    // Only an account that does not exist is in neither the genesis file nor a whole sweep.
    if (state.genesis || (kept.unknown && state.sweep.whole)) return {};
    const advice =
      "its opening balance is not known until it is checked against the node; run audit --balances, or set LEDGER_GENESIS_FILE";
    throw new IncompleteError(
      kept.unknown ? `${this.name} has no history; check the spelling. If it is right, ${advice}` : advice,
    );
  }

  get newest(): Mark {
    const { pay } = this.state;
    return { ...(pay.row?.last as Mark), closesDay: false, unlisted: unlistedPay(pay, this.name) };
  }

  /** For an answer that needs every block before `to`. */
  requireEnd(to: number): void {
    const { time } = this.chain;
    if (to <= time + BLOCK_SECONDS) return;
    const behind = this.window.irreversible - this.state.height;
    const isReached = Number.isFinite(to)
      ? behind <= BLOCKS_BEHIND.named && Math.min(to, Date.now() / 1000) - time <= MAX_LAG_SECONDS
      : behind <= BLOCKS_BEHIND.newest;
    if (!isReached)
      throw new IncompleteError(
        `the ledger ends at ${formatTime(time)}; let it catch up, or give a "to" no later than that`,
      );
  }

  async markAt(block: number): Promise<Mark> {
    if (block > this.state.height) throw new IncompleteError(`the ledger ends at block ${this.state.height}`);
    return block === 0 ? GENESIS : markAt(await readRowOf(this.sql, block), this.name, block);
  }

  async markBefore(time: number): Promise<Mark> {
    return (await this.marksBefore([time]))[0] as Mark;
  }

  /** The last block before each of these rising times. */
  async marksBefore(times: readonly number[]): Promise<Mark[]> {
    this.requireEnd(times.at(-1) as number);
    const inside = times.filter((time) => Number.isFinite(time) && time <= this.chain.time);
    const found = inside.length > 0 ? await readMarksBefore(this.sql, this.name, inside) : [];
    const marks = new Map(inside.map((time, place) => [time, found[place]]));
    return times.map((time) => (time > this.chain.time ? this.newest : (marks.get(time) ?? GENESIS)));
  }

  sumsAt(marks: readonly Mark[]): Promise<Sums[]> {
    return readSumsAt(this.sql, this.name, this.kept, marks);
  }

  balancesIn(sums: Sums): Balances {
    return balancesIn(sums, this.opening);
  }

  /** For the sums at the last block before `end`. Before the chain began, nobody held anything. */
  balancesBefore(end: number, sums: Sums): Balances {
    return end < GENESIS.time ? noBalances() : this.balancesIn(sums);
  }

  basisAt(block: number): Basis {
    const never = Number.POSITIVE_INFINITY;
    // A difference at an account's first check may be in its opening.
    const doubted = this.kept.doubtedBlock === 1 ? 0 : this.kept.doubtedBlock || never;
    return block < Math.min(this.chain.estimated?.from ?? never, doubted) ? "exact" : "estimated";
  }
}
