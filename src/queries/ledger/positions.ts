import { invalidCursor } from "../../contract/cursor.ts";
import type { AccountPositions } from "../../contract/ledger.ts";
import { BLURT, fromUnits, VESTS } from "../../events/amounts.ts";
import { formatTime } from "../../events/time.ts";
import type { PositionList, PositionValues } from "../../ledger/positions.ts";
import { POSITION_LISTS, readPositionPages, storedKey } from "../../store/ledger/positions.ts";
import type { AccountLedger } from "./account.ts";

/** For each list. */
export const POSITION_LIMITS = { defaultLimit: 1000, maxLimit: 1000 };

/** For each list that goes on, the key after which it does. */
type Places = Partial<Record<PositionList, string>>;

function encodePlaces(account: string, places: Places): string {
  return Buffer.from([account, ...POSITION_LISTS.map((list) => places[list] ?? "")].join()).toString("base64url");
}

export function decodePlaces(account: string, cursor: string): Places {
  const [, ...keys] = Buffer.from(cursor, "base64url").toString().split(",");
  const places = Object.fromEntries(
    POSITION_LISTS.flatMap((list, place) =>
      /^[a-z0-9.-]{1,16}$/.test(keys[place] ?? "") ? [[list, keys[place]]] : [],
    ),
  );
  if (encodePlaces(account, places) !== cursor) throw invalidCursor();
  return places;
}

export async function readPositionsPage(
  { sql, name: account, kept, state }: AccountLedger,
  limit: number,
  after: Places | undefined,
): Promise<Omit<AccountPositions, "account" | "indexer">> {
  const found = await readPositionPages(
    sql,
    account,
    after ?? Object.fromEntries(POSITION_LISTS.map((list) => [list, ""])),
    limit + 1,
  );
  const next: Places = {};
  function listed<List extends PositionList>(list: List): [key: string | number, value: PositionValues[List]][] {
    const own = found.filter(({ key }) => key[0] === list);
    const last = own.splice(limit).length > 0 ? own.at(-1) : undefined;
    if (last) next[list] = storedKey(last.key);
    return own.map(({ key, value }) => [key[2], value as PositionValues[List]]);
  }
  const { powerDown, routes } = kept.account;
  return {
    block_num: state.height,
    delegations_out: listed("delegations_out").map(([delegatee, vests]) => ({
      delegator: account,
      delegatee: String(delegatee),
      vesting_shares: fromUnits(vests, VESTS),
    })),
    delegations_in: listed("delegations_in").map(([delegator, vests]) => ({
      delegator: String(delegator),
      delegatee: account,
      vesting_shares: fromUnits(vests, VESTS),
    })),
    expiring_delegations: listed("expiring_delegations").map(([, { vests, expiration }]) => ({
      vesting_shares: fromUnits(vests, VESTS),
      expiration: formatTime(expiration),
    })),
    savings_withdrawals: listed("savings_withdrawals").map(([id, { to, amount, memo, complete }]) => ({
      request_id: Number(id),
      to,
      amount: fromUnits(amount, BLURT),
      memo,
      complete: formatTime(complete),
    })),
    escrows: listed("escrows").map(([id, escrow]) => ({
      escrow_id: Number(id),
      to: escrow.to,
      agent: escrow.agent,
      blurt_balance: fromUnits(escrow.amount, BLURT),
      pending_fee: fromUnits(escrow.fee, BLURT),
      ratification_deadline: formatTime(escrow.ratificationDeadline),
      escrow_expiration: formatTime(escrow.expiration),
      to_approved: escrow.toApproved,
      agent_approved: escrow.agentApproved,
      disputed: escrow.disputed,
    })),
    withdraw_routes: [...((!after && routes) || [])]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([to_account, { percent, autoVest }]) => ({ to_account, percent, auto_vest: autoVest })),
    power_down: powerDown
      ? {
          weekly_amount: fromUnits(powerDown.weekly, VESTS),
          next_date: formatTime(powerDown.next),
          remaining: fromUnits(powerDown.left, VESTS),
        }
      : null,
    next_cursor: Object.keys(next).length > 0 ? encodePlaces(account, next) : null,
  };
}
