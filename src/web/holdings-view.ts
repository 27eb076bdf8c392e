import type { AccountPositions } from "../client/index.ts";
import { FIELDS, OWNED_FIELDS } from "../ledger/balances.ts";
import { type Account, describeMissing } from "./account.ts";
import { readableTime } from "./clock.ts";
import { byId, element, estimateMark, figure, fill, note, prose } from "./dom.ts";
import { FIELD_LABELS, isZero, money, quantity } from "./wording.ts";
import { amountOf, blurt, power, valueIn } from "./worth.ts";

const FIRST_POSITIONS = 4;
/** In characters. A longer total is set smaller. */
const LONG_TOTAL = 19;

/** The accounts' names, what they own now, and what is under way. */
export function showHoldings({ names, books, missing }: Account): void {
  fill(byId("name"), names.length > 1 ? `${names.length} accounts` : `@${names[0]}`);
  fill(byId("proof"));
  if (!books) {
    fill(byId("holdings"), note(describeMissing(missing)));
    return;
  }
  const { balances, vesting_rate: rate, basis, timestamp, currency, fiat_value, accounts = [] } = books.now;
  const held = FIELDS.filter((field) => field === "balance" || field === "vesting_shares" || !isZero(balances[field]));
  const lines = held.map((field) =>
    element(
      "div",
      OWNED_FIELDS.includes(field) ? {} : { class: "delegated" },
      element("dt", {}, FIELD_LABELS[field]),
      element("dd", {}, figure(amountOf(field, balances[field], rate))),
    ),
  );
  const each = accounts.map((one) =>
    element(
      "div",
      {},
      element("dt", {}, ...prose(`@${one.account}`)),
      element("dd", {}, figure(blurt(valueIn(one.balances, rate)))),
    ),
  );
  const total = blurt(valueIn(balances, rate));
  const worth =
    fiat_value === null
      ? `No price in ${currency} for ${readableTime(timestamp).slice(0, 10)}`
      : money(fiat_value, currency ?? "");
  fill(
    byId("holdings"),
    element("p", { class: total.length > LONG_TOTAL ? "total long" : "total" }, figure(total)),
    currency && element("p", { class: "fiat" }, worth),
    element("p", { class: "note" }, `Owned at ${readableTime(timestamp)} `, estimateMark(basis === "estimated")),
    element("dl", { class: "amounts" }, ...lines),
    each.length > 1 && element("dl", { class: "amounts each" }, ...each),
  );
  const positions = books.positions.flatMap((ofOne) =>
    describePositions(ofOne, rate).map((line) => (names.length > 1 ? `${ofOne.account}: ${line}` : line)),
  );
  const more = positions.slice(FIRST_POSITIONS);
  const listOf = (some: string[]): HTMLElement =>
    element("ul", {}, ...some.map((line) => element("li", {}, ...prose(line))));
  fill(byId("positions-count"), String(positions.length || "nothing"));
  fill(
    byId("positions"),
    positions.length > 0
      ? listOf(positions.slice(0, FIRST_POSITIONS))
      : note("No power-down, savings withdrawal, escrow or delegation."),
    more.length > 0 &&
      element("details", {}, element("summary", { class: "note" }, `${more.length} more`), listOf(more)),
  );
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
