import type { Effect, Params, WalletEvent, WalletHistoryClient } from "../client/index.ts";
import { isSecondSideOfOwn } from "../events/effects.ts";
import { button, byId, element, note, problem } from "./dom.ts";
import type { Verification } from "./verification.ts";
import { EFFECT_LABELS, readableTime, sentenceFor } from "./wording.ts";

/** Shows the first page, or with a cursor adds the next. */
export async function showHistory(
  client: WalletHistoryClient,
  params: Params,
  verification: Verification,
  superseded: AbortSignal,
): Promise<void> {
  const [list, state] = [byId("events"), byId("history-state")];
  if (!params.cursor) list.replaceChildren();
  state.replaceChildren(note("Loading…"));
  try {
    const { items, next_cursor: cursor } = await client.getWalletHistory(params);
    const rows = new Map<WalletEvent, HTMLElement>();
    // One at a time, since an effect can cost requests.
    for (const event of items) if (!isSecondSideOfOwn(event)) rows.set(event, row(event, await client.effectOf(event)));
    if (superseded.aborted) return;
    list.append(...rows.values());
    // The button that had the focus is gone.
    if (params.cursor) [...rows.values()][0]?.focus();
    for (const [index, verdict] of (await verification.check(items, !cursor)).entries()) {
      rows
        .get(items[index] as WalletEvent)
        ?.lastElementChild?.append(verdict === "verified" ? " · ✓ verified" : " · unverified");
    }
    if (superseded.aborted) return;
    const ending = list.childElementCount > 0 ? "That is all for this search." : "No events match this search.";
    state.replaceChildren(
      cursor
        ? button("Show older", () => showHistory(client, { ...params, cursor }, verification, superseded))
        : note(ending),
    );
  } catch (error) {
    if (!superseded.aborted)
      state.replaceChildren(...problem(error, () => showHistory(client, params, verification, superseded)));
  }
}

function row(event: WalletEvent, effect: Effect): HTMLElement {
  const time = element("time", { datetime: event.timestamp }, readableTime(event.timestamp));
  return element(
    "li",
    { tabindex: -1 },
    element("p", {}, sentenceFor(event, effect)),
    element("span", { class: `effect ${effect}` }, EFFECT_LABELS[effect]),
    event.memo && element("p", { class: "memo" }, event.memo),
    element("p", { class: "detail" }, time, ` · block ${event.block_num}`),
  );
}
