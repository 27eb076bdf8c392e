import { describePeriod } from "../contract/answers.ts";
import type {
  AccountBalances,
  BalanceSeries,
  Currencies,
  LedgerEntry,
  LedgerPage,
  LedgerRequest,
  Ranking,
  TopAccounts,
} from "../contract/ledger.ts";
import { parseZone } from "../contract/owner.ts";
import { parseAccount, parseLimit, parsePeriod } from "../contract/request.ts";
import { type Interval, parseInterval } from "../contract/series.ts";
import type { WalletEvent } from "../events/event.ts";
import type { Period } from "../events/time.ts";
import { dependsOnFill, type Effect, type EndingSearch, effectOf, wasFilled } from "../ledger/event-effects.ts";
import type { IdentifiedEvent } from "../proofs/event-ids.ts";
import { failure, toClientError } from "./errors.ts";
import { bookmarkOf } from "./event-cursor.ts";
import { IndexerSource } from "./indexer-source.ts";
import { readStream } from "./indexer-stream.ts";
import { LongPeriods } from "./long-periods.ts";
import type { CurrentBalances, CurrentPositions } from "./node-account.ts";
import { NodeSource } from "./node-source.ts";
import {
  type Dated,
  type LedgerFields,
  type LedgerParams,
  type Params,
  parseForSums,
  parseQuery,
  type SubscriptionParams,
  type WithInterval,
  withoutDates,
} from "./params.ts";
import { type PositionsPage, readPositions, type WholePositions } from "./positions.ts";
import { type Call, jsonRpc, jsonRpcBatch, type Transport, transportOf } from "./rpc.ts";
import {
  type Answered,
  formatBookmark,
  type Reach,
  type Source,
  type SourcedEvent,
  type SourceStatus,
} from "./source.ts";
import { type Feeds, type SubscriptionOptions, subscribe } from "./subscription.ts";

const PAGE_LIMITS = { defaultLimit: 50, maxLimit: 200 };

export interface ClientOptions extends Partial<Transport> {
  /** Where `wallet_history.*` is served. It may be the node's own URL, behind a gateway or not. */
  indexerUrl?: string;
  /** The node to fall back to. Without one, the indexer answers however far behind it is. */
  nodeUrl?: string;
  /** 180 by default: irreversibility alone takes about a minute. */
  maxLagSeconds?: number;
}

export interface HistoryPage extends Reach, Answered {
  account: string;
  items: IdentifiedEvent[];
  /** Good for either source. */
  next_cursor: string | null;
}

/** Wallet history from an indexer when it is there, fresh and complete enough, and otherwise from a node. */
export class WalletHistoryClient {
  private readonly indexer: IndexerSource | undefined;
  private readonly node: NodeSource | undefined;
  private readonly stream: Feeds["stream"];
  private readonly callIndexer: Call | undefined;
  private readonly periods = new LongPeriods();

  constructor({ indexerUrl, nodeUrl, maxLagSeconds = 180, ...network }: ClientOptions) {
    if (!indexerUrl && !nodeUrl) throw new TypeError("give an indexerUrl, a nodeUrl, or both");
    const transport = transportOf(network);
    if (indexerUrl) {
      this.stream = (request) => readStream(transport, indexerUrl, request);
      this.callIndexer = jsonRpc(transport, indexerUrl, ["rate-limited"]);
      this.indexer = nodeUrl
        ? new IndexerSource(jsonRpc(transport, indexerUrl), maxLagSeconds, this.periods)
        : new IndexerSource(this.callIndexer, Number.POSITIVE_INFINITY, this.periods);
    }
    if (nodeUrl)
      this.node = new NodeSource(jsonRpc(transport, nodeUrl), jsonRpcBatch(transport, nodeUrl), maxLagSeconds);
  }

  getWalletHistory(params: Dated<Params>): Promise<HistoryPage> {
    return this.ask(async (source) => {
      const query = parseQuery(params);
      const limit = parseLimit(params.limit, PAGE_LIMITS);
      const bookmark = params.cursor == null ? undefined : await bookmarkOf(source, query, params.cursor);
      const { items, next, indexer } = await source.page(query, bookmark, limit);
      return { account: query.account, items, next_cursor: next ? formatBookmark(query.account, next) : null, indexer };
    });
  }

  getAuthorRewards(params: Dated<Params>): Promise<HistoryPage> {
    return this.getWalletHistory({ ...params, op_types: ["author_reward"] });
  }

  getCurationRewards(params: Dated<Params>): Promise<HistoryPage> {
    return this.getWalletHistory({ ...params, op_types: ["curation_reward"] });
  }

  getRewardTotals(params: Dated<Params>): Promise<Awaited<ReturnType<Source["totals"]>> & Answered> {
    return this.ask(async (source) => source.totals(parseForSums(params)));
  }

  getRewardSeries<Text extends string = Interval>(
    params: WithInterval<Params, Text>,
  ): Promise<Awaited<ReturnType<Source["series"]>> & Answered> {
    return this.ask(async (source) => source.series(parseForSums(params), parseInterval(params.interval)));
  }

  getStatus(): Promise<SourceStatus & Answered> {
    return this.ask((source) => source.status());
  }

  /** Every matching event, newest first. The source may change from one page to the next. */
  async *history(params: Dated<Params>): AsyncGenerator<SourcedEvent> {
    let { cursor } = params;
    do {
      const page = await this.getWalletHistory({ limit: PAGE_LIMITS.maxLimit, ...params, cursor });
      yield* page.items.map((event) => ({ ...event, source: page.source }));
      cursor = page.next_cursor;
    } while (cursor);
  }

  /** Each new irreversible event of one account or of up to 1,000, once and oldest first, through any outage. */
  subscribe(params: SubscriptionParams, options: SubscriptionOptions = {}): AsyncGenerator<SourcedEvent> {
    return subscribe({ stream: this.stream, indexer: this.indexer, node: this.node }, params, options);
  }

  /** The newest balances, from the node when the ledger is missing or behind. */
  getCurrentBalances({ account }: { account: string }): Promise<CurrentBalances & Answered> {
    return this.ask(async (source) => source.balances(parseAccount(account)));
  }

  /** What is under way now. When the ledger is missing or behind, the node gives what it can, and `unknown` names the rest. */
  getCurrentPositions({ account }: { account: string }): Promise<CurrentPositions & Answered> {
    return this.ask(async (source) => source.positions(parseAccount(account)));
  }

  /** After a block, before a time, or else the newest that the ledger has, however old that is. */
  getBalances(params: Dated<LedgerFields<"block" | "at">>): Promise<AccountBalances & Answered> {
    return this.askLedger("get_balances", params, (read) => read<AccountBalances>({}));
  }

  getLedger(params: Dated<LedgerParams>): Promise<LedgerPage & Answered> {
    return this.askLedger("get_ledger", params, (read, period) =>
      this.periods.ledgerPage(period, (part, limit = params.limit ?? undefined) => read({ ...endsOf(part), limit })),
    );
  }

  getBalanceSeries<Text extends string = Interval>(
    params: WithInterval<LedgerFields<"from" | "to">, Text>,
  ): Promise<BalanceSeries & Answered> {
    return this.askLedger("get_balance_series", params, (read, period) =>
      this.periods.balanceSeries(period, parseInterval(params.interval), parseZone(params.timezone), (part) =>
        read(endsOf(part)),
      ),
    );
  }

  getPositions(params: { account: string }): Promise<WholePositions & Answered> {
    return this.askLedger("get_positions", params, (read) => readPositions(read<PositionsPage>));
  }

  getTopAccounts(
    params: Pick<LedgerRequest, "limit" | "cursor"> & { by?: Ranking | null } = {},
  ): Promise<TopAccounts & Answered> {
    return this.askLedger("get_top_accounts", params, (read) => read<TopAccounts>({}));
  }

  /** Those for which the indexer has prices. */
  getCurrencies(): Promise<Currencies & Answered> {
    return this.askLedger("get_currencies", {}, (read) => read<Currencies>({}));
  }

  /** Every matching entry, newest first. */
  async *ledger(params: Dated<LedgerParams>): AsyncGenerator<LedgerEntry> {
    let { cursor } = params;
    do {
      const page = await this.getLedger({ limit: PAGE_LIMITS.maxLimit, ...params, cursor });
      yield* page.items;
      cursor = page.next_cursor;
    } while (cursor);
  }

  /** Whether an event moved funds, earned them or only announced something. Only a savings withdrawal to another costs requests. */
  async effectOf(event: WalletEvent): Promise<Effect> {
    return effectOf(
      event,
      dependsOnFill(event) && (await wasFilled(event, (search) => this.findEnding(event, search))),
    );
  }

  private async findEnding(
    request: WalletEvent,
    { type, lastBlock, ...parties }: EndingSearch,
  ): Promise<WalletEvent | undefined> {
    let first: WalletEvent | undefined;
    for await (const event of this.history({ ...parties, from: request.timestamp, op_types: [type] })) {
      const later =
        event.block_num > request.block_num ||
        (event.block_num === request.block_num && event.block_seq > request.block_seq);
      if (later && event.block_num <= lastBlock && event.request_id === request.request_id) first = event;
    }
    return first;
  }

  /** `question` makes the answer from one or more requests. Each has the caller's parameters, with some replaced. */
  private async askLedger<Answer>(
    method: string,
    params: Dated<LedgerRequest>,
    question: (read: <Part>(replaced: LedgerRequest) => Promise<Part>, period: Period) => Promise<Answer>,
  ): Promise<Answer & Answered> {
    const call = this.callIndexer;
    if (!call) throw failure("unknown-method", `${method} needs an indexerUrl: a node keeps no ledger`);
    try {
      const request = withoutDates<LedgerRequest>(params);
      const read = <Part>(replaced: LedgerRequest) =>
        call<Part>(`wallet_history.${method}`, { ...request, ...replaced });
      return {
        ...(await question(read, parsePeriod(request, Number.POSITIVE_INFINITY, parseZone(request.timezone)))),
        source: "indexer",
      };
    } catch (cause) {
      const error = toClientError(cause);
      if (error.reason !== "unknown-method") throw error;
      throw failure(
        "unknown-method",
        `${method} is not served at the indexerUrl: it is a plain node, or an indexer from before the ledger`,
        { cause },
      );
    }
  }

  private async ask<Answer>(question: (source: Source) => Promise<Answer>): Promise<Answer & Answered> {
    let fallback_reason: string | undefined;
    try {
      if (this.indexer) return { ...(await question(this.indexer)), source: "indexer" };
    } catch (cause) {
      const error = toClientError(cause);
      if (error.reason === "malformed" || !this.node) throw error;
      fallback_reason = error.message;
    }
    try {
      return { ...(await question(this.node as Source)), source: "node", ...(fallback_reason && { fallback_reason }) };
    } catch (cause) {
      throw toClientError(cause);
    }
  }
}

/** An open end is named too, so that it replaces the caller's. */
function endsOf(period: Period): LedgerRequest {
  return { from: undefined, to: undefined, ...describePeriod(period) };
}
