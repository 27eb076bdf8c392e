import { GAIN_LABEL, MOVEMENT_LABELS } from "../contract/wording.ts";
import { BALANCES, FIELDS, type Field, isNothing, plus } from "../ledger/balances.ts";
import { TREASURY } from "../ledger/state.ts";
import { type Books, misspelling } from "./account.ts";
import { Delegations, MOST_EVENTS, type Row } from "./delegations.ts";
import { byId, element, estimateMark, figure, fill, note, origin, prose } from "./dom.ts";
import { claimOf, dueIn } from "./entry-claims.ts";
import { describeEntry } from "./entry-sentences.ts";
import { client } from "./indexer.ts";
import { type Listing, showList } from "./paged-list.ts";
import { narrowsRows, type Query } from "./search.ts";
import { type MarkedRow, Verification } from "./verification.ts";
import { FIELD_LABELS, grouped, money, quantity, signed } from "./wording.ts";
import { amountOf, blurt, unitsOf, valueIn } from "./worth.ts";

const PAGE_SIZE = 25;
const TOO_MANY = `Lowered delegations are not listed for an account with over ${grouped(MOST_EVENTS)} delegation events.`;
const FILTERED = "“Owned after” also counts the rows that are filtered out, and the gain on Blurt Power.";
const NOT_EXPORTED = "Read from an event, so not in the ledger's exports.";

export function showLedger(listing: Listing, { now }: Books, superseded: AbortSignal): Promise<void> {
  const { query, atLeast } = listing;
  const { accounts, timezone, currency, from, to, counterparty, direction, kinds } = query;
  const request = { accounts, timezone, currency, from, to, counterparty, direction, kinds, limit: PAGE_SIZE };
  const verification = new Verification(listing, dueIn(query, now.block_num), superseded);
  const pay = accounts.includes(TREASURY) ? "treasury funding" : "witness pay";
  const unlisted = `“Owned after” counts ${pay} at every block, but each day's is listed as one entry, at the day's end. So from row to row it can change by more or less than “Change”.`;
  let delegations: Delegations | undefined;
  let newer: Row | undefined;
  let addsUp = true;

  const read = async (cursor: string | null) => {
    const [{ items, next_cursor: next }, known] = await Promise.all([
      client.getLedger({ ...request, cursor }),
      delegations ?? Delegations.read(query, now.block_num),
    ]);
    delegations = known;
    const [lines, marked]: [HTMLElement[], MarkedRow[]] = [[], []];
    for (const row of await known.complete(items, !next)) {
      // Between filtered rows, more has happened than the rate's rise.
      if (!row.isAdded && !narrowsRows(query)) {
        if (newer) lines.push(...gainLine(row, newer));
        if (newer) addsUp &&= isNothing(plus(balancesBefore(newer), unitsOf(row.balances), -1n));
        newer = row;
      }
      const marks = { claim: claimOf(row), badge: element("span"), reason: element("p") };
      marked.push(marks);
      lines.push(entryLine(row, query, marks));
    }
    if (!superseded.aborted)
      fill(
        byId("list-note"),
        !addsUp && note(unlisted),
        narrowsRows(query) && (items.length > 0 || cursor !== null) && note(FILTERED),
        known.isCut && note(TOO_MANY),
      );
    verification.add(marked, !next);
    return { lines, next };
  };
  const whyEmpty = () => misspelling(counterparty);
  return showList(
    { id: "list", noun: ["entry", "entries"], words: ["Newest", "Show older"], atLeast, read, whyEmpty },
    superseded,
  );
}

function balancesBefore({ balances, changes }: Row) {
  return plus(unitsOf(balances), unitsOf(changes), -1n);
}

/** What the Blurt Power that was held gained from one row to the next, if anything. */
function gainLine(older: Row, newer: Row): HTMLElement[] {
  const gain = valueIn(older.balances, newer.vesting_rate) - valueIn(older.balances, older.vesting_rate);
  if (gain === 0n) return [];
  return [
    element(
      "li",
      { class: "gain note" },
      element("span", { class: "gained" }, `${GAIN_LABEL} `, figure(signed(blurt(gain)))),
    ),
  ];
}

function entryLine(row: Row, { accounts, currency }: Query, { badge, reason }: MarkedRow): HTMLElement {
  const { vesting_rate: rate, effect, changes } = row;
  const changed = FIELDS.filter((field) => changes[field]);
  // Only what changes the total is coloured, not a move between own balances, nor a loan.
  const isOwnMove = effect === "moved_within" || effect === "announced";
  const change = (field: Field): HTMLElement => {
    const amount = changes[field] as string;
    const size = amountOf(field, amount.replace("-", ""), rate);
    const isOut = amount.startsWith("-");
    return element(
      "p",
      {},
      element("span", { class: "note" }, `${FIELD_LABELS[field]} `),
      figure(signed(isOut ? `-${size}` : size), isOwnMove ? "" : isOut ? "out" : "in"),
    );
  };
  const inVests = changed
    .filter((field) => BALANCES[field].symbol === "VESTS")
    .map((field) => element("p", {}, `${FIELD_LABELS[field]}: ${quantity(changes[field] as string, "VESTS")}`));
  const isBetweenOwn =
    effect === "moved_within" && row.counterparty !== row.account && accounts.includes(row.counterparty ?? "");
  return element(
    "li",
    { class: "row", tabindex: -1 },
    origin(row, ...inVests, reason),
    element(
      "div",
      { class: "what" },
      accounts.length > 1 &&
        element("p", { class: "whose note" }, row.account, isBetweenOwn && ` · ${MOVEMENT_LABELS.moved_within}`),
      element("p", { class: "sentence" }, ...prose(describeEntry(row))),
      row.isAdded && element("p", { class: "note" }, NOT_EXPORTED),
      row.memo && element("p", { class: "memo" }, row.memo),
    ),
    element("p", { class: "check" }, badge),
    element(
      "div",
      { class: "changes" },
      ...changed.map(change),
      currency && !isOwnMove && element("p", { class: "fiat note" }, figure(money(row.fiat_value, currency))),
    ),
    !row.isAdded &&
      element(
        "p",
        { class: "running" },
        element("span", { class: "note column-name" }, "Owned after "),
        figure(blurt(valueIn(row.balances, rate))),
        " ",
        estimateMark(row.basis === "estimated"),
      ),
  );
}
