import { invalid } from "../contract/errors.ts";
import { blockOfId, type IdentifiedEvent } from "./event-ids.ts";
import type { Reach, SourceStatus } from "./source.ts";

export interface Feed<Event> {
  status(): Promise<SourceStatus>;
  page(
    from: string | undefined,
    cursor: string | null,
  ): Promise<Reach & { items: Event[]; next_cursor: string | null }>;
}

/** A place in a history, which moves only when all that follows it has been read. */
export class Subscription<Event extends IdentifiedEvent> {
  private readonly feed: Feed<Event>;
  /** The first block that has not been given out whole. */
  private nextBlock: number | undefined;
  /** The last event of that block that has been. */
  private after: string | undefined;
  /** No new event is older. It keeps a node from searching the whole history each time. */
  private since: string | undefined;

  constructor(feed: Feed<Event>, after: string | undefined, fromBlock: number | undefined) {
    if (fromBlock !== undefined && !(Number.isInteger(fromBlock) && fromBlock >= 1))
      throw invalid("fromBlock", "expected a whole number from 1");
    this.feed = feed;
    this.after = after;
    this.nextBlock = after === undefined ? fromBlock : blockOfId("after", after);
  }

  /** What is new, oldest first. After a failure, it can be asked again. */
  async read(): Promise<Event[]> {
    const status = await this.feed.status();
    if (this.nextBlock === undefined) [this.nextBlock, this.since] = [status.indexed_block + 1, status.indexed_time];
    const first = this.nextBlock;
    let page = await this.feed.page(this.since, null);
    const last = page.indexer.indexed_block;
    if (last < first) return [];
    const found = [...page.items];
    while (page.next_cursor && page.items.every((event) => event.block_num >= first)) {
      page = await this.feed.page(this.since, page.next_cursor);
      found.push(...page.items);
    }
    const events = found.filter(({ block_num }) => block_num >= first && block_num <= last).reverse();
    const given = events.findIndex(({ id }) => id === this.after) + 1;
    if (this.after !== undefined && given === 0)
      throw invalid("after", "no event of this account and filter has that id");
    [this.nextBlock, this.after] = [last + 1, undefined];
    if (status.indexed_block <= last) this.since = status.indexed_time;
    return events.slice(given);
  }
}
