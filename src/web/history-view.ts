import type { WalletEvent } from "../client/index.ts";
import { effectOf, isSecondSideOfOwn } from "../ledger/event-effects.ts";
import { byId, element, fill, origin, prose, retryButton } from "./dom.ts";
import { type Details, lookUpFor } from "./event-details.ts";
import { describeEvent, isTreasuryPayingItself } from "./event-sentences.ts";
import { client } from "./indexer.ts";
import { showList } from "./paged-list.ts";
import type { Query } from "./search.ts";
import { Verification } from "./verification.ts";
import { EFFECT_LABELS } from "./wording.ts";

/** `key` is the signer to trust, if any. */
export function showHistory(query: Query, key: string, hasLedger: boolean, superseded: AbortSignal): Promise<void> {
  const { account, from, to, counterparty, direction, types } = query;
  const verification = new Verification(key, query, superseded);
  // One at a time, and after the rows are shown, since each costs requests.
  let lookUps = Promise.resolve();

  function row(event: WalletEvent, verdict: HTMLElement): HTMLElement {
    const sentence = element("p", { class: "sentence" });
    const label = element("span");
    const made = element(
      "li",
      { tabindex: -1 },
      origin(event),
      element("div", { class: "what" }, sentence, event.memo && element("p", { class: "memo" }, event.memo)),
      label,
      element("p", { class: "detail note" }, `block ${event.block_num} `, verdict),
    );
    const describe = (details?: Details): void => {
      fill(sentence, ...prose(describeEvent(event, details)));
      // The ledger says what moved. Only without one is that worked out from the events.
      if (hasLedger || !details) return;
      const effect = details.effect ?? (isTreasuryPayingItself(event) ? "moved_within" : effectOf(event, false));
      label.className = `effect ${effect}`;
      fill(label, EFFECT_LABELS[effect]);
    };
    const lookUp = lookUpFor(event, hasLedger);
    describe(lookUp ? undefined : {});
    if (!lookUp) return made;
    made.ariaBusy = "true";
    lookUps = lookUps.then(async () => {
      if (superseded.aborted) return;
      await lookUp().then(describe, () => fill(label, "Details are missing. ", retryButton()));
      made.ariaBusy = null;
    });
    return made;
  }

  async function read(cursor: string | null) {
    const { items, next_cursor: next } =
      types.length > 0
        ? await client.getWalletHistory({ account, from, to, counterparty, direction, op_types: types, cursor })
        : { items: [], next_cursor: null };
    const marks = new Map<WalletEvent, HTMLElement>();
    // A move to oneself has one row. A direction already leaves only one of its sides.
    for (const event of items) if (direction || !isSecondSideOfOwn(event)) marks.set(event, element("span"));
    verification.check(items, marks, !next);
    return { rows: [...marks].map(([event, mark]) => row(event, mark)), next };
  }

  return showList({ view: "history", list: byId("events"), noun: ["event", "events"], read }, superseded);
}
