import type { Params, WalletHistoryClient } from "../client/index.ts";
import type { LedgerEntry } from "../contract/ledger.ts";
import { OP_TYPES } from "../events/operations.ts";
import type { Field } from "../ledger/balances.ts";
import { button, byId, element, note, problem } from "./dom.ts";
import { amountOf, blurt, valueIn } from "./holdings-view.ts";
import { pageWithin } from "./period.ts";
import { basisNote, FIELD_LABELS, KIND_LABELS, readableTime } from "./wording.ts";

const PAGE_SIZE = 20;

/** Shows the first page, or with a cursor adds the next. */
export async function showLedger(client: WalletHistoryClient, params: Params, superseded: AbortSignal): Promise<void> {
  const [list, state] = [byId("entries"), byId("ledger-state")];
  const { account, from, to, counterparty, cursor, op_types } = params;
  const kinds = op_types?.length === OP_TYPES.length ? null : op_types;
  state.replaceChildren(note("Loading…"));
  try {
    const request = { account, from, to, counterparty, cursor, kinds, limit: PAGE_SIZE };
    const { items, next_cursor } = await pageWithin(request, (asked) => client.getLedger(asked));
    if (superseded.aborted) return;
    const rows = items.map(row);
    list.append(...rows);
    if (cursor) rows[0]?.focus();
    state.replaceChildren(
      next_cursor
        ? button("Older entries", () => showLedger(client, { ...params, cursor: next_cursor }, superseded))
        : note(list.childElementCount > 0 ? "There are no older entries." : "No entries match this search."),
    );
  } catch (error) {
    if (!superseded.aborted) state.replaceChildren(...problem(error));
  }
}

function row(entry: LedgerEntry): HTMLElement {
  const { counterparty, vesting_rate: rate } = entry;
  const changes = (Object.entries(entry.changes) as [Field, string][]).map(([field, amount]) => {
    const isOut = amount.startsWith("-");
    const figure = `${isOut ? "" : "+"}${amountOf(field, amount, rate)}`;
    return element(
      "p",
      {},
      `${FIELD_LABELS[field]} `,
      element("span", { class: isOut ? "moved_out" : "moved_in" }, figure),
    );
  });
  const other =
    counterparty && element("a", { href: `?${new URLSearchParams({ account: counterparty })}` }, counterparty);
  return element(
    "li",
    { tabindex: -1 },
    element(
      "div",
      {},
      element("p", {}, KIND_LABELS[entry.kind], other && " · ", other),
      element("p", { class: "detail" }, `${readableTime(entry.timestamp)} · block ${entry.block_num}`),
    ),
    element(
      "div",
      { class: "changes" },
      ...changes,
      element(
        "p",
        { class: "detail running" },
        `Owned after: ${blurt(valueIn(entry.balances, rate))}${basisNote(entry.basis)}`,
      ),
    ),
    entry.memo && element("p", { class: "memo" }, entry.memo),
  );
}
