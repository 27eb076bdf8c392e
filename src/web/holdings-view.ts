import type { AccountPositions } from "../client/index.ts";
import { FIELDS, OWNED_FIELDS } from "../ledger/balances.ts";
import type { Account } from "./account.ts";
import { byId, element, estimateMark, figure, fill, note, prose } from "./dom.ts";
import { FIELD_LABELS, isZero, quantity, readableTime } from "./wording.ts";
import { amountOf, blurt, power, valueIn } from "./worth.ts";

/** The account's name, what it owns now, and what is under way. */
export function showHoldings({ name, books, missing }: Account): void {
  fill(byId("name"), `@${name}`);
  if (!books) {
    fill(byId("holdings"), note(describeMissing(missing)));
    return;
  }
  const { balances, vesting_rate: rate, basis, timestamp } = books.now;
  const held = FIELDS.filter((field) => field === "balance" || field === "vesting_shares" || !isZero(balances[field]));
  const lines = held.map((field) =>
    element(
      "div",
      OWNED_FIELDS.includes(field) ? {} : { class: "delegated" },
      element("dt", {}, FIELD_LABELS[field]),
      element("dd", {}, figure(amountOf(field, balances[field], rate))),
    ),
  );
  fill(
    byId("holdings"),
    element("p", { class: "total" }, figure(blurt(valueIn(balances, rate)))),
    element("p", { class: "note" }, `Owned at ${readableTime(timestamp)} `, estimateMark(basis === "estimated")),
    element("dl", { class: "amounts" }, ...lines),
  );
  const positions = describePositions(books.positions, rate);
  fill(byId("positions-count"), String(positions.length || "nothing"));
  fill(
    byId("positions"),
    positions.length > 0
      ? element("ul", { tabindex: 0 }, ...positions.map((line) => element("li", {}, ...prose(line))))
      : note("No power-down, savings withdrawal, escrow or delegation."),
  );
}

export function describeMissing(reason: string): string {
  return `Balances, fees, witness pay and treasury funding are missing: ${reason}.`;
}

function describePositions(positions: AccountPositions, rate: string): string[] {
  const down = positions.power_down;
  const whom = (name: string): string => (name === positions.account ? "self" : `@${name}`);
  return [
    ...(down
      ? [
          `Powering down ${power(down.weekly_amount, rate)} a week, next on ${readableTime(down.next_date)}, with ${power(down.remaining, rate)} to go`,
        ]
      : []),
    ...positions.savings_withdrawals.map(
      ({ amount, to, complete }) =>
        `${quantity(amount, "BLURT")} leaves savings for ${whom(to)} on ${readableTime(complete)}`,
    ),
    ...positions.escrows.map((escrow) => {
      const awaited = [!escrow.to_approved && escrow.to, !escrow.agent_approved && escrow.agent].filter(Boolean);
      const ratified = awaited.length > 0 ? `waiting for @${awaited.join(" and @")}` : "approved";
      return `${quantity(escrow.blurt_balance, "BLURT")} in escrow for ${whom(escrow.to)}, with @${escrow.agent} as agent: ${escrow.disputed ? "disputed" : ratified}`;
    }),
    ...positions.expiring_delegations.map(
      (lent) => `${power(lent.vesting_shares, rate)} comes back from a delegation on ${readableTime(lent.expiration)}`,
    ),
    ...positions.delegations_out.map((lent) => `${power(lent.vesting_shares, rate)} lent to ${whom(lent.delegatee)}`),
    ...positions.delegations_in
      .filter(({ delegator }) => delegator !== positions.account)
      .map((lent) => `${power(lent.vesting_shares, rate)} borrowed from @${lent.delegator}`),
    ...positions.withdraw_routes.map(
      ({ percent, to_account, auto_vest }) =>
        `${percent / 100}% of any power-down goes to ${whom(to_account)}${auto_vest ? " as Blurt Power" : ""}`,
    ),
  ];
}
