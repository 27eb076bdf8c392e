import type { AccountPositions } from "../contract/ledger.ts";
import { failedAs, failure } from "./errors.ts";

/** With every list whole. */
export type WholePositions = Omit<AccountPositions, "next_cursor">;
export type PositionList = Exclude<keyof WholePositions, "account" | "indexer" | "block_num" | "power_down">;

/** Release 0.2.0 gives everything at once, with no `next_cursor`. */
export type PositionsPage = WholePositions & Partial<Pick<AccountPositions, "next_cursor">>;

/** Joins the pages. The first is asked for with no `cursor` at all, because release 0.2.0 refuses that parameter. */
export async function readPositions(
  readPage: (paging: { cursor?: string }) => Promise<PositionsPage>,
): Promise<WholePositions> {
  let { next_cursor: cursor, ...whole } = await readPage({});
  const lists: Record<string, unknown> = whole;
  while (cursor) {
    const page: PositionsPage = await readPage({ cursor }).catch((cause) => {
      // The cursor is not the caller's, so its refusal is no mistake of theirs.
      throw failedAs(cause, "malformed") ? failure("unavailable", cause.message, { cause }) : cause;
    });
    for (const [name, more] of Object.entries(page))
      if (Array.isArray(more)) lists[name] = (lists[name] as unknown[]).concat(more);
    cursor = page.next_cursor;
  }
  return whole;
}
