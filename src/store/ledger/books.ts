import type { Changes } from "../../ledger/balances.ts";
import { accountsIn, bookBlock, settle } from "../../ledger/book.ts";
import type { BookedBlock, Entry } from "../../ledger/entry.ts";
import type { BlockFacts } from "../../ledger/facts.ts";
import { type Account, type Chain, chainAtGenesis, TREASURY } from "../../ledger/state.ts";
import type { Queryable } from "../connection.ts";
import { type KeptAccount, readAccounts, storeAccounts } from "./accounts.ts";
import { type Check, insertChecks } from "./checks.ts";
import { insertKeys } from "./keys.ts";
import { type FullPage, insertPages, keysOfPage, type Moment } from "./pages.ts";
import { addPay, appendPayRows, dailyEntries, dayOf, noPay, type PayRow, unlistedPay } from "./pay.ts";
import { type LedgerState, readLedgerState, storeLedgerState } from "./state.ts";

const KEPT_ACCOUNTS = 40_000;
const ROWS_PER_STATEMENT = 2000;

/** The ledger while it is written: its state, the accounts in use, and all that is not stored yet. */
export class Books {
  readonly chain: Chain;
  private readonly accounts = new Map<string, KeptAccount>();
  private changed: [name: string, KeptAccount][] = [];
  private pages: FullPage[] = [];
  private payRows: PayRow[] = [];
  private checks: Check[] = [];

  private constructor(readonly state: LedgerState) {
    state.chain ??= chainAtGenesis(state.genesisPower);
    this.chain = state.chain;
  }

  static async open(sql: Queryable): Promise<Books> {
    return new Books(await readLedgerState(sql));
  }

  get changedAccounts(): number {
    return this.changed.length;
  }

  /** Must come before these blocks are booked, or these other accounts are used. */
  async load(sql: Queryable, blocks: readonly BlockFacts[], others: Iterable<string> = []): Promise<void> {
    const names = new Set([...accountsIn(this.chain, blocks), ...this.state.pay.earners.keys(), TREASURY, ...others]);
    if (this.accounts.size > KEPT_ACCOUNTS)
      for (const [name, { changed }] of this.accounts) if (!changed && !names.has(name)) this.accounts.delete(name);
    const lacking = [...names].filter((name) => !this.accounts.has(name));
    if (lacking.length === 0) return;
    for (const [name, kept] of await readAccounts(sql, lacking)) {
      if (this.state.genesis) kept.account.opening ??= {};
      this.accounts.set(name, kept);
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
    const booked = bookBlock(this.chain, this.accountOf, block);
    const moment = { number: booked.number, time: booked.time, rate: booked.rate };
    addPay(state.pay, this.payRows, booked, moment);
    for (const entry of booked.entries) this.list(entry, moment);
    state.height = block.number;
    return booked;
  }

  /** Makes the account's newest balances these, and keeps that as a fact for any rebuild. */
  correct(account: string, balances: Changes): void {
    const check = { block: this.state.height, account, agreedBlock: this.peek(account).checkedBlock, balances };
    this.checks.push(check);
    this.replay(check);
  }

  replay({ block, account, agreedBlock, balances }: Check): void {
    const kept = this.change(account);
    const entry = settle(account, kept.account, balances);
    if (entry) {
      this.list(entry, this.state.pay.row?.last as Moment);
      kept.correctedBlock = block;
      kept.doubtedBlock ||= Math.min(agreedBlock + 1, block);
    }
    [kept.checkedBlock, kept.due] = [block, false];
  }

  /** Inside the step's transaction. If that fails, these books must not be used again. */
  async store(sql: Queryable): Promise<void> {
    const { changed: accounts, pages, payRows, checks } = this;
    for (const [, kept] of accounts) kept.changed = false;
    [this.changed, this.pages, this.payRows, this.checks] = [[], [], [], []];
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
    await send(pages.flatMap(keysOfPage), insertKeys);
    await send(accounts, storeAccounts);
    await send(checks, insertChecks);
    await sent.at(-1);
  }

  private readonly accountOf = (name: string): Account => this.change(name).account;

  private list(entry: Entry, moment: Moment): void {
    const kept = this.change(entry.account);
    const full = kept.page.add(entry, moment, unlistedPay(this.state.pay, entry.account));
    if (full) this.pages.push(full);
    kept.since ||= moment.time;
    kept.due = true;
  }
}
