// How far the reader had got, kept with each step of the browser's history.
import { byId } from "./dom.ts";

export interface Place {
  rows: number;
  scroll: number;
  /** The row that had the focus, or -1. */
  focused: number;
}

const rowsShown = (): HTMLElement[] => [
  ...byId(byId("top").hidden ? "list" : "top-list").querySelectorAll<HTMLElement>(".row"),
];

export function savedPlace(): Place | undefined {
  return history.state ?? undefined;
}

export function savePlace(): void {
  const rows = rowsShown();
  const focused = rows.findIndex((row) => row.contains(document.activeElement));
  history.replaceState({ rows: rows.length, scroll: scrollY, focused } satisfies Place, "");
}

export function returnTo({ scroll, focused }: Place): void {
  rowsShown()[focused]?.focus({ preventScroll: true });
  scrollTo(0, scroll);
}
