import { addUp, describePeriod } from "../contract/answers.ts";
import { type Interval, toSeries } from "../contract/series.ts";
import { toUnits } from "../events/amounts.ts";
import { decodeOperations } from "../events/decode.ts";
import type { AppliedOperation, DatedRewards, RewardPart, WalletEvent } from "../events/event.ts";
import { isOpType, isRewardType, type OpType, REWARD_TYPES } from "../events/operations.ts";
import { ALL_TIME, formatTime, secondsOf } from "../events/time.ts";
import type { CheckedReply } from "../node/checks/reply.ts";
import { type IdentifiedEvent, identifier } from "../proofs/event-ids.ts";
import { AccountHistory, type BlockEntries } from "./account-history.ts";
import { failure } from "./errors.ts";
import { type CurrentBalances, type CurrentPositions, nodeBalances, nodePositions } from "./node-account.ts";
import { identityOf, inBlockOrder, newestFiled, readFiled, trueOperations } from "./node-blocks.ts";
import { lastUncreditedBlock } from "./node-hardforks.ts";
import { type Window, windowOfBlocks, windowOfHistory } from "./node-window.ts";
import type { Batch, Call } from "./rpc.ts";
import {
  type Bookmark,
  bookmarkAfter,
  endsBeyond,
  isSelected,
  type Query,
  type Reach,
  type Run,
  type Slice,
  type Source,
  type SourceStatus,
} from "./source.ts";

// The most blocks that one poll reads one by one.
const POLLED_BLOCKS = 20;

interface Found {
  event: WalletEvent;
  /** An entry of a later block than the event's, if one was seen. */
  above: number | undefined;
}

/** The same answers from a plain node's account history, through the indexer's own decoder. */
export class NodeSource implements Source {
  private readonly call: Call;
  private readonly batch: Batch;
  private readonly maxLagSeconds: number;
  private uncreditedThrough: number | undefined;

  constructor(call: Call, batch: Batch, maxLagSeconds: number) {
    this.batch = batch;
    this.call = call;
    this.maxLagSeconds = maxLagSeconds;
  }

  async page(query: Query, bookmark: Bookmark | undefined, limit: number): Promise<Slice> {
    const last = await this.windowFor(query);
    if (bookmark && last.number < bookmark.block) throw failure("unavailable", "the node is behind this page");
    const indexer = { indexed_block: last.number };
    const items: IdentifiedEvent[] = [];
    const identify = identifier();
    let skip = bookmark?.skip ?? 0;
    let entry: number | undefined;
    for await (const { event: found, above } of this.events(query, last, bookmark)) {
      const event = identify(found);
      if (event.block_num === bookmark?.block && skip-- > 0) continue;
      if (items.length === limit) return { items, next: { ...bookmarkAfter(items, bookmark), entry }, indexer };
      items.push(event);
      entry = above;
    }
    return { items, next: undefined, indexer };
  }

  async totals(query: Query): ReturnType<Source["totals"]> {
    const { rewards, indexer } = await this.rewards(query);
    return {
      account: query.account,
      ...describePeriod(query.period),
      totals: addUp(rewards.flatMap(({ parts }) => parts)),
      indexer,
    };
  }

  async series(query: Query, interval: Interval): ReturnType<Source["series"]> {
    const { rewards, indexer } = await this.rewards(query);
    return {
      account: query.account,
      ...describePeriod(query.period),
      interval,
      series: toSeries(rewards, interval),
      indexer,
    };
  }

  balances(account: string): Promise<CurrentBalances> {
    return nodeBalances(this.call, account);
  }

  positions(account: string): Promise<CurrentPositions> {
    return nodePositions(this.call, account);
  }

  /** What is irreversible after a block, if anything is. Without a block, an empty run up to now. `checkHead` may refuse. */
  async runAfter(
    account: string,
    types: readonly OpType[],
    block: number | undefined,
    checkHead: (head: number) => void,
  ): Promise<Run | undefined> {
    const { head, last: filed } = await this.reach();
    checkHead(head);
    if (block === undefined) return { events: [], lastBlock: filed.number };
    if (filed.number <= block) return undefined;
    const last = await this.windowAfter(account, block, filed);
    if (last.reaches <= block) return { events: [], lastBlock: last.number };
    // No later event is older than this block, which spares a search of the whole history.
    const period = block > 0 ? { ...ALL_TIME, from: (await readFiled(this.call, block)).time } : ALL_TIME;
    const events: WalletEvent[] = [];
    for await (const { event } of this.events({ account, types, period }, last))
      if (event.block_num > block) events.push(event);
    return { events: events.reverse(), lastBlock: last.number };
  }

  async status(): Promise<SourceStatus> {
    const { head, last } = await this.reach();
    return {
      indexed_block: last.number,
      indexed_time: formatTime(last.time),
      head_block: head,
      lag_blocks: head - last.number,
      lag_seconds: Math.max(0, Math.floor(Date.now() / 1000) - last.time),
    };
  }

  private async rewards(query: Query): Promise<{ rewards: DatedRewards[] } & Reach> {
    const last = await this.windowFor(query);
    const rewards: DatedRewards[] = [];
    let through: Promise<number | undefined> | undefined;
    for await (const { event } of this.events({ ...query, types: REWARD_TYPES }, last)) {
      if (!isRewardType(event.op_type)) continue;
      const part: RewardPart = {
        type: event.op_type,
        count: 1,
        amount: toUnits(event.amount),
        vesting: toUnits(event.vesting_amount),
      };
      if (part.type === "author_reward" && part.amount > 0n) {
        through ??= this.findUncreditedThrough(last.number);
        const block = await through;
        if (block !== undefined) part.uncredited = event.block_num <= block ? part.amount : 0n;
      }
      rewards.push({ seconds: secondsOf(event.timestamp), parts: [part] });
    }
    return { rewards, indexer: { indexed_block: last.number } };
  }

  /** The other sums do not depend on it, so a failure only leaves it unknown. */
  private async findUncreditedThrough(irreversible: number): Promise<number | undefined> {
    const block = this.uncreditedThrough ?? (await lastUncreditedBlock(this.call).catch(() => undefined));
    if (block !== undefined && block <= irreversible) this.uncreditedThrough = block;
    return block;
  }

  private async *events(query: Query, last: Window, bookmark?: Bookmark): AsyncGenerator<Found> {
    const { account, period } = query;
    const history = new AccountHistory(this.call, account);
    const newest = bookmark?.block ?? last.number;
    // Times rise with the entries, so all above an entry that is too late are too.
    const tooNew = ({ block, timestamp }: AppliedOperation): boolean =>
      block > newest || (!bookmark && secondsOf(timestamp) >= period.to);
    const start = bookmark || Number.isFinite(period.to) ? await history.seek(tooNew, bookmark?.entry) : -1;
    // The history may come from another node of a balancer than the last block or the search did.
    const endsAt = Math.min(last.reaches, newest);
    const startsHighEnough = (top: AppliedOperation[]): boolean =>
      start < 0 ? endsAt === 0 || top.some(({ block }) => block >= endsAt) : top.some(tooNew);
    let above: number | undefined;
    for await (const entries of history.blocks(start, startsHighEnough, period.from)) {
      if (entries.operations.every(({ timestamp }) => secondsOf(timestamp) < period.from)) return;
      if (entries.block <= newest) {
        const events = decodeOperations(inBlockOrder(await this.settle(entries)));
        for (const { trx_in_block: _, extra: __, ...event } of events.reverse()) {
          const seconds = secondsOf(event.timestamp);
          const wanted = event.account === account && isSelected(event, query);
          if (wanted && seconds >= period.from && seconds < period.to) yield { event, above };
        }
      }
      above = entries.entry;
    }
  }

  /** Identical rows are either twins in one transaction or a doubled block, and only the block itself can tell. */
  private async settle({ block, operations }: BlockEntries): Promise<AppliedOperation[]> {
    const rows = operations.filter(({ op }) => isOpType(op[0])).map(identityOf);
    return new Set(rows).size === rows.length ? operations : trueOperations(this.call, block);
  }

  /** Ends after `block`. A few blocks are read themselves, and so are the next ones where the history vouches for none. */
  private async windowAfter(account: string, block: number, filed: CheckedReply): Promise<Window> {
    const end = block + POLLED_BLOCKS;
    if (filed.number <= end) return windowOfBlocks(this.call, account, block, filed);
    const window = await windowOfHistory(this.call, this.batch, account, filed);
    return window.number > block ? window : windowOfBlocks(this.call, account, block, await readFiled(this.call, end));
  }

  private async windowFor({ account, period }: Query): Promise<Window> {
    const last = await windowOfHistory(this.call, this.batch, account, (await this.reach()).last);
    if (endsBeyond(period, last.time, Date.now() / 1000, this.maxLagSeconds))
      throw failure("incomplete", `history incomplete: the node's ends at ${formatTime(last.time)}`);
    return last;
  }

  private async reach(): Promise<{ head: number; last: CheckedReply }> {
    const { head_block_number: head = 0, last_irreversible_block_num: irreversible } = await this.call<
      Record<string, number>
    >("condenser_api.get_dynamic_global_properties", []);
    if (!irreversible) throw failure("unavailable", "the node reports no irreversible block");
    return { head, last: await newestFiled(this.call, irreversible) };
  }
}
