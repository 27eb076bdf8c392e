import type { RewardSeries, RewardTotals, Status } from "../contract/answers.ts";
import { invalid } from "../contract/errors.ts";
import type { Filters } from "../contract/filters.ts";
import type { Interval } from "../contract/series.ts";
import { directionOf } from "../events/direction.ts";
import type { WalletEvent } from "../events/event.ts";
import type { OpType } from "../events/operations.ts";
import { MAX_LAG_SECONDS, type Period } from "../events/time.ts";
import type { IdentifiedEvent } from "../proofs/event-ids.ts";
import type { CurrentBalances, CurrentPositions } from "./node-account.ts";

/** A request after checking. */
export interface Query extends Selection {
  account: string;
  period: Period;
}

/** Which of an account's events are wanted. */
export interface Selection extends Filters {
  types: readonly OpType[];
  counterparty?: string;
}

export function isSelected(event: WalletEvent, { types, counterparty, direction, memo }: Selection): boolean {
  return (
    types.includes(event.op_type) &&
    (!counterparty || event.counterparty === counterparty) &&
    (!direction || directionOf(event.op_type, event.role) === direction) &&
    (!memo || event.memo === memo)
  );
}

/** A point in a history that both sources understand. They number events differently, but agree on their order within a block. */
export interface Bookmark {
  block: number;
  /** How many of the block's matching events have been given out. */
  skip: number;
  /** The node's history entry to go on from. It only saves a search. */
  entry?: number;
}

/** The blocks that an answer is exact for. A node cannot say where its history starts. */
export interface Reach {
  indexer: { first_block?: number; indexed_block: number };
}

export interface Slice extends Reach {
  items: IdentifiedEvent[];
  next: Bookmark | undefined;
}

/** What a subscription watches in some whole blocks, oldest first. */
export interface Run {
  events: WalletEvent[];
  lastBlock: number;
}

export interface Answered {
  source: "indexer" | "node";
  /** Why the indexer did not answer, if there is one. */
  fallback_reason?: string;
}

export type SourcedEvent = IdentifiedEvent & Pick<Answered, "source">;

export type SourceStatus = Pick<Status, "indexed_block" | "indexed_time" | "lag_seconds"> & Partial<Status>;

/** Each method fails, unless it can answer exactly. */
export interface Source {
  page(query: Query, bookmark: Bookmark | undefined, limit: number): Promise<Slice>;
  totals(query: Query): Promise<Omit<RewardTotals, "indexer"> & Reach>;
  series(query: Query, interval: Interval): Promise<Omit<RewardSeries, "indexer"> & Reach>;
  status(): Promise<SourceStatus>;
  balances(account: string): Promise<CurrentBalances>;
  positions(account: string): Promise<CurrentPositions>;
}

/** Whether a period ends too long after a source's last block, of this time, for an answer to pass as whole. */
export function endsBeyond({ to }: Period, lastTime: number, now: number, slackSeconds = 0): boolean {
  return Number.isFinite(to) && Math.min(to, now) - lastTime > Math.max(MAX_LAG_SECONDS, slackSeconds);
}

/** The bookmark after these items, which followed `from`. */
export function bookmarkAfter(items: readonly WalletEvent[], from: Bookmark | undefined): Bookmark {
  const block = (items[items.length - 1] as WalletEvent).block_num;
  return {
    block,
    skip: items.filter((item) => item.block_num === block).length + (from?.block === block ? from.skip : 0),
  };
}

export function formatBookmark(account: string, { block, skip, entry }: Bookmark): string {
  return [account, block, skip, entry].join("_");
}

export function parseBookmark(account: string, cursor: string): Bookmark {
  const [, owner, block, skip, entry] = /^([^_]+)_(\d{1,9})_(\d{1,9})_(\d{0,10})$/.exec(cursor) ?? [];
  if (owner !== account)
    throw invalid(
      "cursor",
      "pass the next_cursor of an earlier page of this account, unchanged, or the id of an event",
    );
  return { block: Number(block), skip: Number(skip), entry: entry ? Number(entry) : undefined };
}
