import type { LedgerEntry } from "../contract/ledger.ts";
import { toUnits } from "../events/amounts.ts";
import { FIELDS, type Field, OWNED_FIELDS } from "../ledger/balances.ts";
import { TREASURY } from "../ledger/state.ts";
import { byId, element, estimateMark, figure, fill, note, origin, prose } from "./dom.ts";
import { describeEntry } from "./entry-sentences.ts";
import { client } from "./indexer.ts";
import { showList } from "./paged-list.ts";
import { narrowsRows, type Query } from "./search.ts";
import { FIELD_LABELS } from "./wording.ts";
import { amountOf, blurt, valueIn } from "./worth.ts";

const PAGE_SIZE = 25;

export function showLedger(query: Query, superseded: AbortSignal): Promise<void> {
  const { account, from, to, counterparty, direction, kinds } = query;
  const request = { account, from, to, counterparty, direction, kinds, limit: PAGE_SIZE };
  const entries: LedgerEntry[] = [];
  const pay = account === TREASURY ? "treasury funding" : "witness pay";
  const unlisted = `“Owned after” counts ${pay} at every block, but each day's is listed as one entry, at the day's end. So from row to row it can change by more or less than “Change”.`;
  fill(byId("ledger-note"));
  const read = async (cursor: string | null) => {
    const { items, next_cursor: next } = await client.getLedger({ ...request, cursor });
    entries.push(...items);
    if (!superseded.aborted && !narrowsRows(query) && !addUp(entries)) fill(byId("ledger-note"), note(unlisted));
    return { rows: items.map((entry) => row(account, entry)), next };
  };
  return showList({ view: "ledger", list: byId("entries"), noun: ["entry", "entries"], read }, superseded);
}

/** Whether each entry's balances are those of the older one below it, plus its changes. */
function addUp(entries: readonly LedgerEntry[]): boolean {
  return entries.slice(1).every((older, at) => {
    const { balances, changes } = entries[at] as LedgerEntry;
    return FIELDS.every(
      (field) => toUnits(older.balances[field]) + toUnits(changes[field] ?? null) === toUnits(balances[field]),
    );
  });
}

function row(account: string, entry: LedgerEntry): HTMLElement {
  const { vesting_rate: rate } = entry;
  // Only what changes the total is coloured, not a move between the account's own balances, nor a loan.
  const isOwnMove = new Set(OWNED_FIELDS.flatMap((field) => entry.changes[field]?.startsWith("-") ?? [])).size !== 1;
  const change = (field: Field, amount: string): HTMLElement => {
    const isOut = amount.startsWith("-");
    return element(
      "p",
      {},
      element("span", { class: "note" }, `${FIELD_LABELS[field]} `),
      figure(
        `${isOut ? "−" : "+"}${amountOf(field, amount.replace("-", ""), rate)}`,
        isOwnMove ? "" : isOut ? "out" : "in",
      ),
    );
  };
  return element(
    "li",
    { tabindex: -1 },
    origin(entry),
    element(
      "div",
      { class: "what" },
      element("p", { class: "sentence" }, ...prose(describeEntry(account, entry))),
      entry.memo && element("p", { class: "memo" }, entry.memo),
    ),
    element(
      "div",
      { class: "changes" },
      ...FIELDS.map((field) => entry.changes[field] && change(field, entry.changes[field])),
    ),
    element(
      "p",
      { class: "running" },
      element("span", { class: "note column-name" }, "Owned after "),
      figure(blurt(valueIn(entry.balances, rate))),
      " ",
      estimateMark(entry.basis === "estimated"),
    ),
  );
}
