import { encodeCursor, invalidCursor, positionIn } from "../../contract/cursor.ts";
import type { LedgerPage } from "../../contract/ledger.ts";
import { ALL_TIME } from "../../events/time.ts";
import { idOf } from "../../ledger/entry.ts";
import type { AccountLedger } from "./account.ts";
import { describeEntry } from "./answers.ts";
import { type Listed, type Listing, listEntries } from "./entries.ts";

const CHANGED = "; if it is that, older entries have changed since, so start again from the first page";

/** It names the next entry and the balances after it, so it holds only while all that came before is as it was. */
function cursorOf({ entry, position }: Listed): string {
  return encodeCursor(`ledger ${idOf(entry)} ${Object.values(entry.balances)}`, position);
}

export function parseLedgerCursor(cursor: string | null | undefined): Listing["resume"] {
  const position = cursor == null ? undefined : positionIn(cursor);
  if (cursor != null && !position) throw invalidCursor();
  return position;
}

export async function readLedgerPage(
  ledger: AccountLedger,
  search: Omit<Listing, "expected">,
  limit: number,
  cursor: string | null | undefined,
): Promise<Pick<LedgerPage, "items" | "next_cursor">> {
  const listed: Listed[] = [];
  for await (const item of listEntries(ledger, { ...search, expected: limit + 1 }))
    if (listed.push(item) > limit) break;
  if (cursor != null && !(listed[0] && cursorOf(listed[0]) === cursor)) {
    // The filter may be another than the page before had.
    const period = { ...ALL_TIME, to: ledger.newest.time + 1 };
    const { value: named } = await listEntries(ledger, { period, resume: search.resume, expected: 1 }).next();
    if (!named || cursorOf(named) !== cursor) throw invalidCursor(CHANGED);
  }
  const [next] = listed.splice(limit);
  return { items: listed.map(({ entry }) => describeEntry(entry)), next_cursor: next ? cursorOf(next) : null };
}
