import { toUnits } from "../events/amounts.ts";
import type { IndexedEvent } from "../events/event.ts";
import { DAY_SECONDS } from "../events/time.ts";
import { addToFund } from "./fund.ts";
import type { Cause, Journal } from "./journal.ts";
import type { Account } from "./state.ts";

const WEEK_SECONDS = 7 * DAY_SECONDS;
const WHOLE = 10_000n;

export function startPowerDown({ chain, accountOf }: Journal, _: Cause, event: IndexedEvent): void {
  const left = toUnits(event.vesting_amount);
  const weeks = chain.hardfork < 5 ? 13n : 4n;
  accountOf(event.account).powerDown =
    left === 0n ? undefined : { left, weekly: (left + weeks - 1n) / weeks, next: chain.time + WEEK_SECONDS };
}

/** Books a block's fills. One payment is a fill for each route that gets something, and then always the owner's. */
export function payPowerDowns(journal: Journal, fills: readonly IndexedEvent[]): void {
  for (let index = 0; index < fills.length; ) {
    const name = (fills[index] as IndexedEvent).counterparty as string;
    const owner = journal.accountOf(name);
    let taken = 0n;
    for (let left = fillsDue(owner); left > 0 && fills[index]?.counterparty === name; left--) {
      taken += fill(journal, fills[index++] as IndexedEvent);
    }
    if (taken > 0n) journal.weigh(name, -taken);
    if (!owner.powerDown) continue;
    owner.powerDown.left -= taken;
    owner.powerDown.next += WEEK_SECONDS;
    if (owner.powerDown.left <= 0n || (owner.opening && owner.balances.vesting_shares <= 0n))
      owner.powerDown = undefined;
  }
}

function fillsDue({ powerDown, routes, balances, opening }: Account): number {
  if (!powerDown || !routes) return 1;
  const limits = [powerDown.weekly, powerDown.left, ...(opening ? [balances.vesting_shares] : [])];
  const pays = (percent: number): boolean => limits.every((limit) => limit * BigInt(percent) >= WHOLE);
  return 1 + [...routes.values()].filter(({ percent }) => pays(percent)).length;
}

function fill(journal: Journal, { account, counterparty, amount, vesting_amount, block_seq }: IndexedEvent): bigint {
  const [blurt, vests] = [toUnits(amount), toUnits(vesting_amount)];
  // A route with auto_vest pays in VESTS.
  const given = amount === null ? { vesting_shares: vests } : { balance: blurt };
  journal.move(
    { kind: "fill_vesting_withdraw", place: block_seq },
    counterparty as string,
    { vesting_shares: -vests },
    account,
    given,
  );
  if (amount === null) journal.weigh(account, vests);
  else addToFund(journal.chain, -blurt, -vests);
  return vests;
}
