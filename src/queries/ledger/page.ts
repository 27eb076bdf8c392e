import { balancesDescriber } from "../../contract/amounts.ts";
import { encodeCursor, invalidCursor, positionIn } from "../../contract/cursor.ts";
import type { LedgerPage } from "../../contract/ledger.ts";
import { ALL_TIME } from "../../events/time.ts";
import { idOf } from "../../ledger/entry.ts";
import { describeEntry } from "./answers.ts";
import { addOthersBalances, type Held, listOwnerEntries, type OwnerListing } from "./merge.ts";
import type { OwnerLedger } from "./owner.ts";

const CHANGED = "; if it is that, older entries have changed since, so start again from the first page";

/** It names the next entry and the balances after it, so it holds only while all that came before is as it was. */
function cursorOf({ entry, position, holder }: Held, { owned }: OwnerLedger): string {
  const named = `ledger ${idOf(entry)} ${Object.values(entry.balances)}`;
  return owned ? `${encodeCursor(`${named} ${[...owned]}`, position)}_${holder}` : encodeCursor(named, position);
}

export function parseLedgerCursor(cursor: string | null | undefined): OwnerListing["resume"] {
  if (cursor == null) return undefined;
  const [place = "", holder] = cursor.split("_");
  const position = positionIn(place);
  if (!position) throw invalidCursor();
  return { ...position, holder: Number(holder) || 0 };
}

export async function readLedgerPage(
  owner: OwnerLedger,
  search: Omit<OwnerListing, "expected">,
  limit: number,
  cursor: string | null | undefined,
): Promise<Pick<LedgerPage, "items" | "next_cursor">> {
  const listed: Held[] = [];
  for await (const run of await listOwnerEntries(owner, { ...search, expected: limit + 1 }))
    if (listed.push(...run) > limit) break;
  if (cursor != null && !(listed[0] && cursorOf(listed[0], owner) === cursor)) {
    // The filter may be another than the page before had.
    const period = { ...ALL_TIME, to: owner.first.newest.time + 1 };
    const { value: [named] = [] } = await (
      await listOwnerEntries(owner, { period, resume: search.resume, expected: 1 })
    ).next();
    if (!named || cursorOf(named, owner) !== cursor) throw invalidCursor(CHANGED);
  }
  const [next] = listed.splice(limit);
  await addOthersBalances(owner, listed);
  const describeBalances = balancesDescriber();
  return {
    items: listed.map(({ entry }) => describeEntry(entry, owner, describeBalances)),
    next_cursor: next ? cursorOf(next, owner) : null,
  };
}
