import type { Effect, Params, WalletEvent, WalletHistoryClient } from "../client/index.ts";
import { toEvent } from "../client/operator.ts";
import { dependsOnFill, effectOf, isOwnPowerDown, isSecondSideOfOwn, routedAway } from "../events/effects.ts";
import { button, byId, element, isIncomplete, note, problem } from "./dom.ts";
import { patientFetch } from "./patient-fetch.ts";
import { pageWithin } from "./period.ts";
import type { Verification } from "./verification.ts";
import { EFFECT_LABELS, quantity, readableTime, sentenceFor } from "./wording.ts";

const VERDICTS = { verified: "✓ verified", new: "too new to verify", unverified: "not proved", failed: "✗ failed" };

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
    const { items, next_cursor: cursor } = await pageWithin(params, (asked) => client.getWalletHistory(asked));
    if (superseded.aborted) return;
    const rows = new Map(items.filter((event) => !isSecondSideOfOwn(event)).map((event) => [event, row(event)]));
    list.append(...rows.values());
    // The button that had the focus is gone.
    if (params.cursor) [...rows.values()][0]?.focus();
    for (const [index, verdict] of (await verification.check(items, !cursor)).entries()) {
      rows
        .get(items[index] as WalletEvent)
        ?.lastElementChild?.append(" · ", element("span", { class: verdict }, VERDICTS[verdict]));
    }
    // One at a time, and after the rows are shown, since each costs requests.
    for (const [event, shown] of rows)
      if (needsLookUp(event) && !superseded.aborted) await settle(client, event, shown);
    if (superseded.aborted) return;
    const ending = list.childElementCount > 0 ? "That is all for this search." : "No events match this search.";
    const older = (): Promise<void> => showHistory(client, { ...params, cursor }, verification, superseded);
    state.replaceChildren(cursor ? button("Show older", older) : note(ending));
  } catch (error) {
    if (superseded.aborted) return;
    byId("export").hidden = (error as { code?: number }).code === -32602 || isIncomplete(error);
    state.replaceChildren(...problem(error));
  }
}

function needsLookUp(event: WalletEvent): boolean {
  return dependsOnFill(event) || isOwnPowerDown(event);
}

async function settle(client: WalletHistoryClient, event: WalletEvent, shown: HTMLElement): Promise<void> {
  const [sentence, label] = shown.children as unknown as [HTMLElement, HTMLElement];
  try {
    const routed = isOwnPowerDown(event) ? routedAway(event, await eventsOfBlock(event.block_num)) : null;
    const effect = routed ? "routed_out" : await client.effectOf(event);
    sentence.textContent =
      sentenceFor(event, effect) + (routed ? `, and routed ${quantity(routed, "VESTS")} to others` : "");
    label.replaceWith(labelOf(effect));
  } catch {
    label.textContent = "Unknown";
  }
}

async function eventsOfBlock(height: number): Promise<WalletEvent[]> {
  const events: WalletEvent[] = [];
  for (let seq: number | undefined = 0; seq !== undefined; ) {
    const reply = await patientFetch(`v2/availability/block?height=${height}&from_seq=${seq}`);
    const page = await reply.json();
    events.push(...page.events.map(toEvent));
    seq = page.nextSeq;
  }
  return events;
}

function labelOf(effect: Effect | undefined): HTMLElement {
  return element("span", { class: `effect ${effect ?? ""}` }, effect ? EFFECT_LABELS[effect] : "Checking…");
}

function row(event: WalletEvent): HTMLElement {
  const effect = effectOf(event, false);
  const time = element("time", { datetime: event.timestamp }, readableTime(event.timestamp));
  return element(
    "li",
    { tabindex: -1 },
    element("p", {}, sentenceFor(event, effect)),
    labelOf(needsLookUp(event) ? undefined : effect),
    event.memo && element("p", { class: "memo" }, event.memo),
    element("p", { class: "detail" }, time, ` · block ${event.block_num}`),
  );
}
