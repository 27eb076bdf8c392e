import { button, byId, errorLine, fill, note, problem } from "./dom.ts";
import type { Query } from "./search.ts";
import { grouped } from "./wording.ts";

/** What an account's list is to show. `key` is the signer to trust, if any. */
export interface Listing {
  query: Query;
  key: string;
  /** As many rows as the reader had before. */
  atLeast: number;
}

export interface Pages {
  /** The list's element. Its count and state are `${id}-count` and `${id}-state`. */
  id: string;
  noun: [one: string, many: string];
  /** The word for the rows that come first, and the button for the next. */
  words: [first: string, more: string];
  atLeast: number;
  /** Only a line of the class "row" counts as one. */
  read(cursor: string | null): Promise<{ lines: HTMLElement[]; next: string | null }>;
  /** A mistake in the search that explains why nothing matches it. */
  whyEmpty?(): Promise<string | undefined>;
}

/** Shows the first page, or with a cursor adds the next. A page that fails is tried again from where it was. */
export async function showList(pages: Pages, superseded: AbortSignal, cursor: string | null = null): Promise<void> {
  const { id, noun, words } = pages;
  const [list, count, state] = [byId(id), byId(`${id}-count`), byId(`${id}-state`)];
  if (!cursor) for (const part of [list, count]) fill(part);
  fill(state, note("Loading…"));
  try {
    const { lines, next } = await pages.read(cursor);
    const mistake = !cursor && lines.length === 0 && (await pages.whyEmpty?.());
    if (superseded.aborted) return;
    list.append(...lines);
    // The button that had the focus is gone.
    if (document.activeElement === state) lines.find((line) => line.matches(".row"))?.focus();
    const shown = list.querySelectorAll(".row").length;
    if (next && shown < pages.atLeast) return await showList(pages, superseded, next);
    fill(count, `${next ? `${words[0]} ` : ""}${grouped(shown)} ${noun[shown === 1 ? 0 : 1]}`);
    const ending = note(shown > 0 ? "That is all for this search." : `No ${noun[1]} match this search.`);
    fill(
      state,
      next ? button(words[1], () => showList(pages, superseded, next)) : mistake ? errorLine(mistake) : ending,
    );
  } catch (error) {
    if (!superseded.aborted)
      fill(state, ...problem(error, () => superseded.aborted || showList(pages, superseded, cursor)));
  }
}
