import type { LedgerEntry } from "../contract/ledger.ts";
import { FIELDS, type Field, OWNED_FIELDS } from "../ledger/balances.ts";
import { byId, element, estimateMark, figure, prose } from "./dom.ts";
import { describeEntry } from "./entry-sentences.ts";
import { readEntries } from "./long-periods.ts";
import { showList } from "./paged-list.ts";
import type { Query } from "./search.ts";
import { FIELD_LABELS, readableTime } from "./wording.ts";
import { amountOf, blurt, valueIn } from "./worth.ts";

export function showLedger(query: Query, superseded: AbortSignal): Promise<void> {
  const read = async (cursor: string | null) => {
    const { items, next_cursor: next } = await readEntries(query, cursor);
    return { rows: items.map((entry) => row(query.account, entry)), next };
  };
  return showList({ view: "ledger", list: byId("entries"), noun: ["entry", "entries"], read }, superseded);
}

function row(account: string, entry: LedgerEntry): HTMLElement {
  const { timestamp, vesting_rate: rate } = entry;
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
    element(
      "details",
      { class: "origin note" },
      element("summary", {}, element("time", { datetime: timestamp }, readableTime(timestamp))),
      element("p", {}, `Block ${entry.block_num}`),
      entry.trx_id && element("p", {}, "Transaction ", element("code", {}, entry.trx_id)),
    ),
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
