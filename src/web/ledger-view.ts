import type { LedgerEntry } from "../contract/ledger.ts";
import { FIELDS, type Field } from "../ledger/balances.ts";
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
  const change = (field: Field, amount: string): HTMLElement => {
    const isOut = amount.startsWith("-");
    return element(
      "p",
      {},
      element("span", { class: "note" }, `${FIELD_LABELS[field]} `),
      figure(`${isOut ? "−" : "+"}${amountOf(field, amount.replace("-", ""), rate)}`, isOut ? "out" : "in"),
    );
  };
  const origin = [`Block ${entry.block_num}`, entry.trx_id && `transaction ${entry.trx_id}`].filter(Boolean).join(", ");
  return element(
    "li",
    { tabindex: -1 },
    element("time", { class: "note", datetime: timestamp, title: origin }, readableTime(timestamp)),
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
