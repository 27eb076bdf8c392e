import { button, byId, fill, note, problem } from "./dom.ts";
import { grouped } from "./wording.ts";

export interface Listing {
  /** Its count and state are the elements `${view}-count` and `${view}-state`. */
  view: "ledger" | "history";
  list: HTMLElement;
  noun: [one: string, many: string];
  read(cursor: string | null): Promise<{ rows: HTMLElement[]; next: string | null }>;
}

/** Shows the first page, or with a cursor adds the next. The count is of the rows that are there. */
export async function showList(listing: Listing, superseded: AbortSignal, cursor: string | null = null): Promise<void> {
  const { view, list, noun } = listing;
  const [count, state] = [byId(`${view}-count`), byId(`${view}-state`)];
  if (!cursor) for (const part of [list, count]) fill(part);
  fill(state, note("Loading…"));
  try {
    const { rows, next } = await listing.read(cursor);
    if (superseded.aborted) return;
    list.append(...rows);
    // The button that had the focus is gone.
    if (cursor) rows[0]?.focus();
    const shown = list.childElementCount;
    fill(count, `${next ? "Newest " : ""}${grouped(shown)} ${noun[shown === 1 ? 0 : 1]}`);
    const ending = shown > 0 ? "That is all for this search." : `No ${noun[1]} match this search.`;
    fill(state, next ? button("Show older", () => showList(listing, superseded, next)) : note(ending));
  } catch (error) {
    if (!superseded.aborted) fill(state, ...problem(error));
  }
}
