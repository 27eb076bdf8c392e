// An event's id as a cursor. The client finds the event itself, since neither a node nor an older indexer knows ids.
import { invalid, type RequestError } from "../contract/errors.ts";
import { OP_TYPES } from "../events/operations.ts";
import { ALL_TIME, secondsOf } from "../events/time.ts";
import { blockOfId, EVENT_ID, type IdentifiedEvent } from "../proofs/event-ids.ts";
import { type Bookmark, isSelected, parseBookmark, type Query, type Source } from "./source.ts";

const FIRST_READ = 8;

export function unknownEvent(): RequestError {
  return invalid("cursor", "no event of this account has that id");
}

/** Where a page's `next_cursor` points, or the place just below an event, which need not match the query. */
export async function bookmarkOf(source: Source, query: Query, cursor: string): Promise<Bookmark> {
  if (!EVENT_ID.test(cursor)) return parseBookmark(query.account, cursor);
  const { account, period } = query;
  const block = blockOfId("cursor", cursor);
  // The query's own period first: a source that holds only a part of the history may refuse the whole.
  for (const searched of [period, ALL_TIME]) {
    const passed = await readDownTo(source, { account, types: OP_TYPES, period: searched }, block, cursor);
    if (!passed) continue;
    const matching = passed.filter((event) => {
      const seconds = secondsOf(event.timestamp);
      return isSelected(event, query) && seconds >= period.from && seconds < period.to;
    });
    return { block, skip: matching.length };
  }
  throw unknownEvent();
}

/** A block's events from its newest down to this one, if it is there. */
async function readDownTo(
  source: Source,
  query: Query,
  block: number,
  id: string,
): Promise<IdentifiedEvent[] | undefined> {
  for (let limit = FIRST_READ; ; limit *= FIRST_READ) {
    const { items, next } = await source.page(query, { block, skip: 0 }, limit);
    const place = items.findIndex((event) => event.id === id);
    if (place >= 0) return items.slice(0, place + 1);
    if (next?.block !== block) return undefined;
  }
}
