import type { BlockRange } from "../../events/event.ts";
import type { Queryable, Statement } from "../connection.ts";
import type { SortedEvents } from "../write/sorted-events.ts";

/** A table that follows from the events. A writer runs its statements in the events' transaction, under the coverage lock. */
export interface DerivedTable {
  name: string;
  /** The events, which fill these ranges of blocks, are already in their table. */
  add(sql: Queryable, events: SortedEvents, ranges: readonly BlockRange[]): Statement[];
  /** The range's events are still in their table. */
  remove(sql: Queryable, range: BlockRange): Statement[];
  /** Compares the table with all events, and with `repair` mends it. Writers may run meanwhile. */
  verify(sql: Queryable, repair: boolean): Promise<Differences>;
}

export interface Differences {
  count: number;
  /** A few of the rows that differ, as a person would name them. */
  examples: string[];
}
