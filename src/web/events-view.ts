// Stands in for the ledger while there is none.
import type { WalletEvent } from "../client/index.ts";
import { isSelected } from "../client/source.ts";
import { effectOf, isSecondSideOfOwn } from "../ledger/event-effects.ts";
import { encodeEvent, requirePlainFields } from "../proofs/encoding.ts";
import { type Account, misspelling } from "./account.ts";
import { byId, element, fill, note, origin, prose, retryButton } from "./dom.ts";
import { type Details, lookUpFor } from "./event-details.ts";
import { describeEvent, isTreasuryPayingItself } from "./event-sentences.ts";
import { client } from "./indexer.ts";
import { type Listing, showList } from "./paged-list.ts";
import { type IsDue, type MarkedRow, Verification } from "./verification.ts";
import { EFFECT_LABELS } from "./wording.ts";

const LACKS =
  "They lack fees, witness pay, treasury funding and balances. A payment from savings or a power-down is listed only for its receiver, an author reward is as reported, paid or not, and a transaction has the time of the block before.";

export function showEvents(listing: Listing, { missing, reach }: Account, superseded: AbortSignal): Promise<void> {
  const { query, atLeast } = listing;
  const {
    accounts: [account = ""],
    from,
    to,
    counterparty,
    direction,
    types,
  } = query;
  // A move to oneself has one row. A direction already leaves only one of its sides.
  const hasRow = (event: WalletEvent): boolean => Boolean(direction) || !isSecondSideOfOwn(event);
  const isDue: IsDue = ({ event }, newest) =>
    isSelected(event, { types, direction, counterparty: counterparty ?? undefined }) &&
    hasRow(event) &&
    (to ? event.timestamp < to : event.block_num <= Math.max(newest, reach.block));
  const verification = new Verification(listing, isDue, superseded, true);
  // One at a time, and after the rows are shown, since each costs requests.
  let lookUps = Promise.resolve();

  function row(event: WalletEvent, { badge, reason }: MarkedRow): HTMLElement {
    const sentence = element("p", { class: "sentence" });
    const label = element("span");
    const made = element(
      "li",
      { class: "row", tabindex: -1 },
      origin(event, reason),
      element("div", { class: "what" }, sentence, event.memo && element("p", { class: "memo" }, event.memo)),
      element("p", { class: "check" }, badge),
      label,
    );
    const describe = (details: Details): void => {
      const effect = details.effect ?? (isTreasuryPayingItself(event) ? "moved_within" : effectOf(event, false));
      fill(sentence, ...prose(describeEvent(event, details)));
      label.className = `effect ${effect}`;
      fill(label, EFFECT_LABELS[effect]);
    };
    const lookUp = lookUpFor(event);
    const load = (): void => {
      made.ariaBusy = "true";
      lookUps = lookUps.then(async () => {
        if (superseded.aborted) return;
        await lookUp?.().then(describe, () => fill(label, "Details are missing. ", retryButton(load)));
        made.ariaBusy = null;
      });
    };
    fill(sentence, ...prose(describeEvent(event)));
    if (lookUp) load();
    else describe({});
    return made;
  }

  async function read(cursor: string | null) {
    const { items, next_cursor: next } =
      types.length > 0
        ? await client.getWalletHistory({ account, from, to, counterparty, direction, op_types: types, cursor })
        : { items: [], next_cursor: null };
    const marked = items.filter(hasRow).map((event) => ({ event, ...marksOf(event, account) }));
    verification.add(marked, !next);
    return { lines: marked.map((marks) => row(marks.event, marks)), next };
  }

  fill(byId("list-note"), note(`These are plain events, because ${missing}. ${LACKS}`));
  const whyEmpty = () => misspelling(counterparty, reach);
  return showList(
    { id: "list", noun: ["event", "events"], words: ["Newest", "Show older"], atLeast, read, whyEmpty },
    superseded,
  );
}

function marksOf(shown: WalletEvent, holder: string): MarkedRow {
  const isSame = (event: WalletEvent): boolean => encodeEvent(event) === encodeEvent(requirePlainFields(shown));
  return {
    claim: { ...shown, holder, compare: ({ event }) => (isSame(event) ? [] : undefined) },
    badge: element("span"),
    reason: element("p"),
  };
}
