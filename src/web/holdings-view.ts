import type { AccountBalances, AccountPositions, Amounts } from "../contract/ledger.ts";
import { BLURT, fromUnits, toUnits } from "../events/amounts.ts";
import { BALANCES, type Field, OWNED_FIELDS, worthOf } from "../ledger/balances.ts";
import { byId, card, element, note } from "./dom.ts";
import { basisNote, FIELD_LABELS, isZero, quantity, readableTime } from "./wording.ts";

/** What is owned of these balances, in units of BLURT. */
export function valueIn(amounts: Partial<Amounts>, rate: string, fields: readonly Field[] = OWNED_FIELDS): bigint {
  const sum = (inBlurt: boolean): bigint =>
    fields
      .filter((field) => (BALANCES[field] === BLURT) === inBlurt)
      .reduce((total, field) => total + toUnits(amounts[field] ?? null), 0n);
  return sum(true) + worthOf(sum(false), toUnits(rate));
}

export function blurt(units: bigint): string {
  return quantity(fromUnits(units, BLURT), "BLURT");
}

export function power(vests: string, rate: string): string {
  return quantity(fromUnits(worthOf(toUnits(vests), toUnits(rate)), BLURT), "BP");
}

export function amountOf(field: Field, amount: string, rate: string): string {
  return BALANCES[field] === BLURT ? quantity(amount, "BLURT") : power(amount, rate);
}

export function showHoldings(now: AccountBalances, positions: AccountPositions): void {
  const { balances, vesting_rate: rate } = now;
  const held = OWNED_FIELDS.filter((field) => /^(balance|vesting)/.test(field) || !isZero(balances[field]));
  byId("holdings").replaceChildren(
    element("p", { class: "total" }, blurt(valueIn(balances, rate))),
    note(`Owned at ${readableTime(now.timestamp)}, block ${now.block_num.toLocaleString("en")}${basisNote(now.basis)}`),
    element("dl", {}, ...held.map((field) => card(FIELD_LABELS[field], amountOf(field, balances[field], rate)))),
  );
  const lines = describePositions(positions, rate);
  byId("positions").replaceChildren(
    lines.length > 0
      ? element("ul", {}, ...lines.map((line) => element("li", {}, line)))
      : note("No power-down, savings withdrawal, escrow or delegation."),
  );
}

function describePositions(positions: AccountPositions, rate: string): string[] {
  const down = positions.power_down;
  return [
    ...(down
      ? [
          `Powering down ${power(down.weekly_amount, rate)} a week, next on ${readableTime(down.next_date)}, with ${power(down.remaining, rate)} to go`,
        ]
      : []),
    ...positions.withdraw_routes.map(
      ({ percent, to_account, auto_vest }) =>
        `${percent / 100}% of any power-down goes to ${to_account}${auto_vest ? " as Blurt Power" : ""}`,
    ),
    ...positions.savings_withdrawals.map(
      ({ amount, to, complete }) =>
        `${quantity(amount, "BLURT")} leaves savings for ${to} on ${readableTime(complete)}`,
    ),
    ...positions.escrows.map((escrow) => {
      const state = escrow.disputed
        ? "disputed"
        : escrow.to_approved && escrow.agent_approved
          ? "approved"
          : "not yet approved";
      return `${quantity(escrow.blurt_balance, "BLURT")} in escrow for ${escrow.to}, with ${escrow.agent} as agent: ${state}`;
    }),
    ...positions.delegations_out.map((lent) => `${power(lent.vesting_shares, rate)} lent to ${lent.delegatee}`),
    ...positions.delegations_in.map((lent) => `${power(lent.vesting_shares, rate)} borrowed from ${lent.delegator}`),
    ...positions.expiring_delegations.map(
      (lent) => `${power(lent.vesting_shares, rate)} comes back from a delegation on ${readableTime(lent.expiration)}`,
    ),
  ];
}
