// An event's id is worked out from its content when it is served, as the client and the verifier work it out.
import { invalid } from "../contract/errors.ts";
import type { Position, WalletEvent } from "../events/event.ts";
import { blockOfId, type IdentifiedEvent, idCounter, stemOf, unknownPlace } from "../proofs/event-ids.ts";
import { nativeHash } from "../proofs/native-hash.ts";
import type { Queryable } from "../store/connection.ts";
import { readEventRuns } from "../store/read/blocks.ts";
import { countTwins } from "../store/read/twins.ts";

export type Order = "newest first" | "oldest first";

/**
 * Gives the events their ids, in place, so that streams go on sharing them. Of their newest block they must have all that
 * their filter lets through, up to its end; otherwise use `identifyCut`.
 */
export function identify<Event extends WalletEvent>(events: Event[], order: Order): (Event & IdentifiedEvent)[] {
  const identified = events as (Event & IdentifiedEvent)[];
  if (identified.every(({ id }) => id)) return identified;
  const idOf = idCounter(nativeHash);
  for (const event of order === "newest first" ? identified : identified.toReversed()) event.id = idOf(event);
  return identified;
}

/** The same for events that may stop short within their newest block. */
export async function identifyCut<Event extends WalletEvent>(sql: Queryable, events: Event[], order: Order) {
  const identified = identify(events, order);
  const newest = identified.at(order === "newest first" ? 0 : -1)?.block_num;
  const cut = identified.filter(({ block_num }) => block_num === newest);
  const twins = cut.length > 0 ? await countTwins(sql, cut) : undefined;
  for (const event of cut) event.id = event.id.replace(/\d+$/, String(twins?.get(event.block_seq) ?? 0));
  return identified;
}

/** For a page, newest first, of the events before a position. */
export function identifyPage(
  sql: Queryable,
  events: WalletEvent[],
  before: Position | undefined,
): IdentifiedEvent[] | Promise<IdentifiedEvent[]> {
  const isCut = before !== undefined && events[0]?.block_num === before.block;
  return isCut ? identifyCut(sql, events, "newest first") : identify(events, "newest first");
}

/** Where the event with this id is. Its block must be stored. */
export async function findEvent(sql: Queryable, field: string, id: string, account?: string): Promise<Position> {
  const block = blockOfId(field, id);
  const [stem, twins] = [id.slice(0, id.lastIndexOf("-")), Number(id.slice(id.lastIndexOf("-") + 1))];
  const seqs: number[] = [];
  for await (const events of readEventRuns(sql, { first: block, last: block }, account))
    for (const event of events) if (stemOf(event, nativeHash) === stem) seqs.push(event.block_seq);
  const seq = seqs.at(-1 - twins);
  if (seq === undefined)
    throw account
      ? invalid(field, `block ${block} has no event of ${account} with that id`)
      : unknownPlace(field, block);
  return { block, seq };
}
