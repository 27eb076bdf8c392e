import { addChanges, type Changes, type Field } from "./balances.ts";
import type { Entry, EntryKind } from "./entry.ts";
import type { Positions } from "./positions.ts";
import { changeWeight } from "./schedule.ts";
import type { Account, AccountOf, Chain } from "./state.ts";

/** What some entries have in common. */
export interface Cause {
  kind: EntryKind;
  place: number;
  /** The place of the receiver's entry, where the receiver has an event of its own. */
  otherPlace?: number;
  guessed?: boolean;
  trxId?: string | null;
  memo?: string | null;
}

/** One block's entries. Every change to a balance goes through it, but for the two that come with every block. */
export class Journal {
  readonly entries: Entry[] = [];
  private charges = 0;

  constructor(
    readonly chain: Chain,
    readonly accountOf: AccountOf,
    readonly positions: Positions,
    readonly block: number,
  ) {}

  /** A charge has no event, so its place is its count in the block. */
  charge(kind: EntryKind, trxId: string, guessed = false): Cause {
    return { kind, trxId, guessed, place: this.charges++ };
  }

  post(cause: Cause, account: string, changes: Changes, counterparty: string | null = null, place = cause.place): void {
    const changed: Changes = {};
    let any = false;
    for (const field in changes) {
      if (changes[field as Field] === 0n) continue;
      changed[field as Field] = changes[field as Field];
      any = true;
    }
    if (!any) return;
    const held = this.accountOf(account);
    addChanges(held.balances, changed);
    if (!held.opening) keepLowest(held, cause);
    this.entries.push({
      account,
      kind: cause.kind,
      place,
      counterparty,
      trxId: cause.trxId ?? null,
      memo: cause.memo ?? null,
      changes: changed,
      guessed: cause.guessed ?? false,
    });
  }

  /** Two sides, which are one entry if they are one account. */
  move(cause: Cause, from: string, taken: Changes, to: string, given: Changes): void {
    if (from !== to) {
      this.post(cause, from, taken, to);
      this.post(cause, to, given, from, cause.otherPlace);
      return;
    }
    const net = { ...taken };
    for (const field of Object.keys(given) as Field[]) net[field] = (net[field] ?? 0n) + (given[field] as bigint);
    this.post(cause, from, net, from);
  }

  pay(cause: Cause, from: string, to: string, amount: bigint): void {
    this.move(cause, from, { balance: -amount }, to, { balance: amount });
  }

  /** VESTS are also votes, for as long as the schedule matters. */
  weigh(account: string, vests: bigint): void {
    if (this.chain.schedule) changeWeight(this.chain.schedule, account, vests);
  }

  /** From this block on, a figure is exact only once it has been checked. */
  estimate(reason: string): void {
    this.chain.estimated ??= { from: this.block, reason };
  }
}

function keepLowest(account: Account, { kind, guessed }: Cause): void {
  const { balance, vesting_shares } = account.balances;
  account.lowest ??= { balance: 0n, vests: 0n };
  const { lowest } = account;
  if (balance < lowest.balance) lowest.balance = balance;
  if (vesting_shares < lowest.vests) lowest.vests = vesting_shares;
  if (guessed && kind === "proposal_fee") lowest.sinceGuess ??= balance;
  if (lowest.sinceGuess !== undefined && balance < lowest.sinceGuess) lowest.sinceGuess = balance;
}
