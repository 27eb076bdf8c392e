// Finds the event that a ledger entry was booked from. The ledger keeps no link, but keeps each type's order in a block.
import type { LedgerEntry } from "../../contract/ledger.ts";
import { toUnits } from "../../events/amounts.ts";
import type { WalletEvent } from "../../events/event.ts";
import { isOpType } from "../../events/operations.ts";
import { isSecondSideOfOwn } from "../../ledger/event-effects.ts";
import type { Queryable } from "../../store/connection.ts";
import { type EventPlace, readEventsAt } from "../../store/read/events-at.ts";

/** Payments of which only the receiver has an event, and the payer's balance that they come out of. */
const PAID_FROM: Partial<Record<string, keyof LedgerEntry["changes"]>> = {
  fill_transfer_from_savings: "pending_savings_balance",
  fill_vesting_withdraw: "vesting_shares",
  proposal_pay: "balance",
};

/** For each entry, the events that may be its own. Entries of one kind and block share a list. */
export type Candidates = (WalletEvent[] | undefined)[];

/** Is given one account's entries newest first, a piece at a time. A piece may end within a block. */
export class EntryEvents {
  private block = 0;
  private readonly taken = new Set<number>();

  constructor(private readonly account: string) {}

  async read(sql: Queryable, entries: readonly LedgerEntry[]): Promise<Candidates> {
    const places: EventPlace[] = [];
    const known = new Map<string, number>();
    const numbers = entries.map(({ kind: type, block_num: block, changes, counterparty }) => {
      if (!isOpType(type)) return undefined;
      const field = PAID_FROM[type];
      const account = field && changes[field]?.startsWith("-") ? (counterparty as string) : this.account;
      return known.getOrInsertComputed(`${block} ${type} ${account}`, () => places.push({ account, type, block }) - 1);
    });
    const lists = (await readEventsAt(sql, places)).map((events) => events.filter(mayHaveEntry));
    return numbers.map((number) => (number === undefined ? undefined : lists[number]));
  }

  /** The newest of them that fits the entry and is no other entry's. */
  take(entry: LedgerEntry, candidates: WalletEvent[] = []): WalletEvent | undefined {
    if (entry.block_num !== this.block) this.taken.clear();
    this.block = entry.block_num;
    const place = candidates.findLastIndex((event) => !this.taken.has(event.block_seq) && this.fits(entry, event));
    if (place < 0) return undefined;
    const [event] = candidates.splice(place, 1) as [WalletEvent];
    this.taken.add(event.block_seq);
    return event.account === this.account ? event : { ...event, role: "sender" };
  }

  private fits({ trx_id, counterparty, changes }: LedgerEntry, event: WalletEvent): boolean {
    const other = event.account === this.account ? counterparty : this.account;
    if (event.trx_id !== trx_id || (event.counterparty ?? other) !== other) return false;
    switch (event.op_type) {
      // These need not state what they moved, and always move something.
      case "cancel_transfer_from_savings":
      case "escrow_transfer":
      case "transfer_to_vesting":
        return true;
      case "delegate_vesting_shares":
        return (
          (event.role === "delegator" ? changes.delegated_vesting_shares : changes.received_vesting_shares) !==
          undefined
        );
      // An event that moved nothing has no entry.
      default:
        return Object.values(changes).some((change) => {
          const size = change.replace("-", "");
          return size === event.amount || size === event.vesting_amount;
        });
    }
  }
}

/** A move to oneself is one entry, and lowering a delegation gives the delegator none. */
function mayHaveEntry(event: WalletEvent, place: number, events: readonly WalletEvent[]): boolean {
  if (event.role !== "delegator") return !isSecondSideOfOwn(event);
  const earlier = events.findLast(
    ({ role, counterparty }, at) => at < place && role === "delegator" && counterparty === event.counterparty,
  );
  return !earlier || toUnits(earlier.vesting_amount) < toUnits(event.vesting_amount);
}
