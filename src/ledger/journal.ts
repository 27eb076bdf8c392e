import { addChanges, type Changes, type Field } from "./balances.ts";
import type { Entry, EntryKind } from "./entry.ts";
import { changeWeight } from "./schedule.ts";
import type { AccountOf, Chain } from "./state.ts";

/** What some entries have in common. */
export interface Cause {
  kind: EntryKind;
  trxId?: string | null;
  memo?: string | null;
}

/** One block's entries. Every change to a balance goes through it, but for the two that come with every block. */
export class Journal {
  readonly entries: Entry[] = [];

  constructor(
    readonly chain: Chain,
    readonly accountOf: AccountOf,
    readonly block: number,
  ) {}

  post(cause: Cause, account: string, changes: Changes, counterparty: string | null = null): void {
    const changed: Changes = {};
    let any = false;
    for (const field in changes) {
      if (changes[field as Field] === 0n) continue;
      changed[field as Field] = changes[field as Field];
      any = true;
    }
    if (!any) return;
    addChanges(this.accountOf(account).balances, changed);
    this.entries.push({
      account,
      kind: cause.kind,
      counterparty,
      trxId: cause.trxId ?? null,
      memo: cause.memo ?? null,
      changes: changed,
    });
  }

  /** Two sides, which are one entry if they are one account. */
  move(cause: Cause, from: string, taken: Changes, to: string, given: Changes): void {
    if (from !== to) {
      this.post(cause, from, taken, to);
      this.post(cause, to, given, from);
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

  /** From this block on, no figure is exact. */
  estimate(reason: string): void {
    this.chain.estimated ??= { from: this.block, reason };
  }
}
