import { transactionsOf, undouble } from "../chain/judge.ts";
import { virtualKey } from "../chain/reply.ts";
import { toUnits } from "../events/amounts.ts";
import { decodeOperations } from "../events/decode.ts";
import type { AppliedOperation, DatedRewards, RewardPart, WalletEvent } from "../events/event.ts";
import { isOpType, isRewardType, REWARD_TYPES } from "../events/operations.ts";
import { secondsOf } from "../events/time.ts";
import { addUp, describePeriod } from "../history/answers.ts";
import { type Interval, toSeries } from "../history/series.ts";
import { AccountHistory, type BlockEntries } from "./account-history.ts";
import { type Call, UNAVAILABLE, WalletHistoryError } from "./rpc.ts";
import {
  type Place,
  placeAfter,
  type Query,
  type Reach,
  type Slice,
  type Source,
  type SourceStatus,
} from "./source.ts";

interface Found {
  event: WalletEvent;
  /** An entry of a later block than the event's, if one was seen. */
  above: number | undefined;
}

/** The same answers from a plain node's account history, through the indexer's own decoder. */
export class NodeSource implements Source {
  private readonly call: Call;

  constructor(call: Call) {
    this.call = call;
  }

  async page(query: Query, place: Place | undefined, limit: number): Promise<Slice> {
    const { irreversible } = await this.head();
    if (place && irreversible < place.block) throw new WalletHistoryError(UNAVAILABLE, "the node is behind this page");
    const indexer = { indexed_block: irreversible };
    const items: WalletEvent[] = [];
    let skip = place?.skip ?? 0;
    let entry: number | undefined;
    for await (const { event, above } of this.events(query, irreversible, place)) {
      if (event.block_num === place?.block && skip-- > 0) continue;
      if (items.length === limit) return { items, next: { ...placeAfter(items, place), entry }, indexer };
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

  async status(): Promise<SourceStatus> {
    const { head, irreversible } = await this.head();
    const { timestamp } = await this.call<{ timestamp: string }>("condenser_api.get_block_header", [irreversible]);
    return {
      indexed_block: irreversible,
      indexed_time: `${timestamp}Z`,
      head_block: head,
      lag_blocks: head - irreversible,
      lag_seconds: Math.max(0, Math.floor(Date.now() / 1000) - secondsOf(timestamp)),
    };
  }

  private async rewards(query: Query): Promise<{ rewards: DatedRewards[] } & Reach> {
    const { irreversible } = await this.head();
    const rewards: DatedRewards[] = [];
    for await (const { event } of this.events(
      { ...query, types: REWARD_TYPES, counterparty: undefined },
      irreversible,
    )) {
      if (!isRewardType(event.op_type)) continue;
      const part: RewardPart = {
        type: event.op_type,
        count: 1,
        amount: toUnits(event.amount),
        vesting: toUnits(event.vesting_amount),
      };
      rewards.push({ seconds: secondsOf(event.timestamp), parts: [part] });
    }
    return { rewards, indexer: { indexed_block: irreversible } };
  }

  private async *events(query: Query, irreversible: number, place?: Place): AsyncGenerator<Found> {
    const { account, period, types, counterparty } = query;
    const history = new AccountHistory(this.call, account);
    const newest = place?.block ?? irreversible;
    // Times rise with the entries, so all above an entry that is too late are too.
    const tooNew = ({ block, timestamp }: AppliedOperation): boolean =>
      block > newest || (!place && secondsOf(timestamp) >= period.to);
    const start = place || Number.isFinite(period.to) ? await history.seek(tooNew, place?.entry) : -1;
    let above: number | undefined;
    for await (const entries of history.blocks(start, period.from)) {
      if (entries.operations.every(({ timestamp }) => secondsOf(timestamp) < period.from)) return;
      if (entries.block <= newest) {
        for (const { trx_in_block: _, extra: __, ...event } of decodeOperations(await this.settle(entries)).reverse()) {
          const seconds = secondsOf(event.timestamp);
          const wanted =
            event.account === account &&
            types.includes(event.op_type) &&
            (!counterparty || event.counterparty === counterparty);
          if (wanted && seconds >= period.from && seconds < period.to) yield { event, above };
        }
      }
      above = entries.entry;
    }
  }

  /** Identical rows are either twins in one transaction or a doubled block, and only the block itself can tell. */
  private async settle({ block, operations }: BlockEntries): Promise<AppliedOperation[]> {
    const rows = operations
      .filter(({ op }) => isOpType(op[0]))
      .map((applied) => (applied.virtual_op === 0 ? JSON.stringify(applied) : virtualKey(applied)));
    if (new Set(rows).size === rows.length) return operations;
    const transactions = transactionsOf(block, await this.call("condenser_api.get_block", [block]));
    if (!transactions) throw new WalletHistoryError(UNAVAILABLE, `the node does not serve block ${block}`);
    return undouble({ number: block, operations }, transactions);
  }

  private async head(): Promise<{ head: number; irreversible: number }> {
    const { head_block_number: head = 0, last_irreversible_block_num: irreversible } = await this.call<
      Record<string, number>
    >("condenser_api.get_dynamic_global_properties", []);
    if (!irreversible) throw new WalletHistoryError(UNAVAILABLE, "the node reports no irreversible block");
    return { head, irreversible };
  }
}
