import { dayOf } from "../../events/time.ts";
import { accountsIn, bookBlock, positionsIn } from "../../ledger/book.ts";
import type { BookedBlock, Entry, Moment } from "../../ledger/entry.ts";
import type { BlockFacts } from "../../ledger/facts.ts";
import { Positions } from "../../ledger/positions.ts";
import { type Account, type Chain, chainAtGenesis } from "../../ledger/state.ts";
import { markStale } from "../balances/stale.ts";
import type { Queryable } from "../connection.ts";
import { type KeptAccount, openingOf, readAccounts, storeAccounts } from "./accounts.ts";
import { insertKeys } from "./keys.ts";
import { type FullPage, insertPages, keysOfPage } from "./pages.ts";
import { addPay, appendPayRows, dailyEntries, noPay, type PayRow, unlistedPay } from "./pay.ts";
import { readPositions, storePositions } from "./positions.ts";
import { type LedgerState, readLedgerState, storeLedgerState } from "./state.ts";

// Only accounts in use are kept, or memory would grow with all that the chain has ever named.
const KEPT = { accounts: 40_000, idleSteps: 8 };
const ROWS_PER_STATEMENT = 2000;

/** The ledger while it is written: its state, the accounts in use, and all that is not stored yet. */
export class Books {
  readonly chain: Chain;
  private readonly accounts = new Map<string, KeptAccount & { usedAt: number }>();
  private steps = 0;
  private changed: [name: string, KeptAccount][] = [];
  private pages: FullPage[] = [];
  private payRows: PayRow[] = [];
  private positions = new Positions();

  constructor(readonly state: LedgerState) {
    state.chain ??= chainAtGenesis(state.genesisPower);
    this.chain = state.chain;
  }

  static async open(sql: Queryable): Promise<Books> {
    return new Books(await readLedgerState(sql));
  }

  get changedAccounts(): number {
    return this.changed.length;
  }

  /** Must come before these blocks are booked, and after all earlier ones are stored. */
  async load(sql: Queryable, blocks: readonly BlockFacts[]): Promise<void> {
    const { state } = this;
    // Before the first block, what is stored belongs to an earlier build.
    const isFirst = state.height === 0;
    const positions = isFirst ? [] : await readPositions(sql, positionsIn(blocks), blocks.at(-1)?.time ?? 0);
    this.positions = new Positions(positions);
    const names = accountsIn(blocks);
    for (const name of [...state.pay.earners.keys(), ...positions.map(({ key }) => key[1])]) names.add(name);
    this.forgetIdle(names);
    const lacking = [...names].filter((name) => !this.accounts.has(name));
    if (lacking.length === 0) return;
    for (const [name, kept] of await readAccounts(sql, lacking, isFirst)) {
      kept.account.opening = openingOf(name, kept, state);
      this.accounts.set(name, Object.assign(kept, { usedAt: this.steps }));
    }
  }

  /** Only to be read. */
  peek(name: string): KeptAccount {
    return this.accounts.get(name) as KeptAccount;
  }

  /** It will be stored. */
  change(name: string): KeptAccount {
    const kept = this.peek(name);
    if (!kept.changed) this.changed.push([name, kept]);
    kept.changed = true;
    return kept;
  }

  book(block: BlockFacts): BookedBlock {
    const { state } = this;
    const last = state.pay.row?.last;
    if (last && dayOf(last.time) !== dayOf(block.time)) {
      const entries = dailyEntries(state.pay);
      state.pay = noPay();
      for (const entry of entries) this.list(entry, last);
    }
    const booked = bookBlock(this.chain, this.accountOf, this.positions, block);
    const moment = { number: booked.number, time: booked.time, rate: booked.rate };
    addPay(state.pay, this.payRows, booked, moment);
    for (const entry of booked.entries) this.list(entry, moment);
    state.height = block.number;
    return booked;
  }

  /** Inside the step's transaction. If that fails, these books must not be used again. */
  async store(sql: Queryable): Promise<void> {
    const { changed: accounts, pages, payRows, positions } = this;
    for (const [, kept] of accounts) kept.changed = false;
    [this.changed, this.pages, this.payRows, this.positions] = [[], [], [], new Positions()];
    // Each is sent as soon as it is packed, so that the server works while the next is.
    const sent = [storeLedgerState(sql, this.state).execute()];
    async function send<Row>(rows: Row[], write: (sql: Queryable, rows: Row[]) => (typeof sent)[0]): Promise<void> {
      for (let at = 0; at < rows.length; at += ROWS_PER_STATEMENT) {
        const statement = write(sql, rows.slice(at, at + ROWS_PER_STATEMENT)).execute();
        statement.catch(() => {});
        await sent.at(-1);
        sent.push(statement);
      }
    }
    await send(payRows, appendPayRows);
    await send(pages, insertPages);
    // In order, which saves the server index work.
    await send([...BigInt64Array.from(pages.flatMap(keysOfPage)).sort()], insertKeys);
    await send(accounts, storeAccounts);
    await send(accounts, (within, rows) =>
      markStale(
        within,
        rows.map(([name]) => name),
        this.state.height,
      ),
    );
    await send([...positions.changed], storePositions);
    await sent.at(-1);
  }

  private forgetIdle(used: ReadonlySet<string>): void {
    const isCrowded = this.accounts.size + used.size > KEPT.accounts;
    this.steps++;
    for (const [name, kept] of this.accounts) {
      if (used.has(name)) kept.usedAt = this.steps;
      else if (isCrowded || kept.usedAt < this.steps - KEPT.idleSteps) this.accounts.delete(name);
    }
  }

  private readonly accountOf = (name: string): Account => this.change(name).account;

  private list(entry: Entry, moment: Moment): void {
    const kept = this.change(entry.account);
    const full = kept.page.add(entry, moment, unlistedPay(this.state.pay, entry.account));
    if (full) this.pages.push(full);
    kept.since ||= moment.time;
  }
}
