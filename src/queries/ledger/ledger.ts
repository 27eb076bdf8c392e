import { describePeriod } from "../../contract/answers.ts";
import { decodeCursor, encodeCursor } from "../../contract/cursor.ts";
import { invalid } from "../../contract/errors.ts";
import { type FilterRequest, parseFilters } from "../../contract/filters.ts";
import type {
  AccountBalances,
  AccountPositions,
  BalanceSeries,
  LedgerPage,
  LedgerRequest,
} from "../../contract/ledger.ts";
import {
  parseAccount,
  parseCounterparty,
  parseLimit,
  parseNames,
  parsePeriod,
  parseTime,
} from "../../contract/request.ts";
import { parseInterval } from "../../contract/series.ts";
import { formatTime } from "../../events/time.ts";
import { ENTRY_KINDS } from "../../ledger/entry.ts";
import type { Abortable } from "../../runtime/waiting.ts";
import type { Reader } from "../../store/read/reader.ts";
import { AnswerCache, covered } from "../answer-cache.ts";
import { dependsOnClock } from "../completeness.ts";
import type { HistoryOptions } from "../history/history.ts";
import { AccountLedger } from "./account.ts";
import { describeAmounts, describePositions, describeRate } from "./answers.ts";
import { listEntries } from "./entries.ts";
import { readBalanceSeries } from "./series.ts";

/** What an account owned, and why that changed. */
export class Ledger {
  constructor(
    private readonly reader: Reader,
    private readonly options: HistoryOptions,
    private readonly cache = new AnswerCache(reader, 0),
  ) {}

  async balances(request: LedgerRequest, asker?: Abortable): Promise<AccountBalances> {
    const { account } = this.parse(request);
    const { block } = request;
    const at = parseTime("at", request.at);
    if (block != null && !(Number.isInteger(block) && block >= 0)) throw invalid("block", "expected a whole number");
    if (block != null && at !== undefined) throw invalid("params", "give block or at, not both");
    return await this.read(account, ["balances", block, at], at, asker, async (ledger) => {
      const end = Math.ceil(at ?? Number.POSITIVE_INFINITY);
      const mark = block == null ? await ledger.markBefore(end) : await ledger.markAt(block);
      const [sums] = await ledger.sumsAt([mark]);
      return {
        block_num: mark.number,
        timestamp: formatTime(Math.min(mark.time, end - 1)),
        balances: describeAmounts(ledger.balancesBefore(end, sums as bigint[])),
        vesting_rate: describeRate(mark.rate),
        basis: ledger.basisAt(mark.number),
        checked_block: ledger.kept.checkedBlock || null,
      };
    });
  }

  async page(request: LedgerRequest & FilterRequest, asker?: Abortable): Promise<LedgerPage> {
    const { account, limit, ...search } = { ...this.parse(request), ...parseFilters(request) };
    return await this.read(account, ["ledger", limit, search], search.period.to, asker, async (ledger) => {
      const listed = [];
      for await (const item of listEntries(ledger, { ...search, expected: limit + 1 }))
        if (listed.push(item) > limit) break;
      const last = listed.splice(limit).length > 0 ? listed.at(-1) : undefined;
      const next_cursor = last ? encodeCursor(cursorScope(account), last.position) : null;
      return { items: listed.map(({ entry }) => entry), next_cursor };
    });
  }

  async series(request: LedgerRequest, asker?: Abortable): Promise<BalanceSeries> {
    if (request.counterparty != null) throw invalid("counterparty", "a series cannot be filtered by it");
    const { account, period, interval } = this.parse(request);
    return await this.read(account, ["series", period, interval], period.to, asker, async (ledger) => ({
      ...describePeriod(period),
      interval,
      series: await readBalanceSeries(ledger, period, interval),
    }));
  }

  async positions(request: LedgerRequest, asker?: Abortable): Promise<AccountPositions> {
    const { account } = this.parse(request);
    return await this.read(account, ["positions"], undefined, asker, async (ledger) => {
      ledger.requireEnd(Number.POSITIVE_INFINITY);
      return { block_num: ledger.state.height, ...describePositions(account, ledger.kept.account) };
    });
  }

  /** Each answer names the ledger's newest block or depends on it, so none outlasts a change. */
  private read<Answer>(
    account: string,
    question: unknown[],
    to: number | undefined,
    asker: Abortable | undefined,
    work: (ledger: AccountLedger) => Promise<Answer>,
  ) {
    return this.cache.answer(account, JSON.stringify(question), () =>
      this.reader.snapshot(async (sql, tip) => {
        const answer = { account, ...(await work(await AccountLedger.open(sql, tip, account))), indexer: covered(tip) };
        return { answer, tip, holds: dependsOnClock(to ?? 0, tip) ? "now" : "tip" };
      }, asker?.signal),
    );
  }

  /** A bad value is refused even by a method that has no use for the field. */
  private parse(request: LedgerRequest) {
    const account = parseAccount(request.account);
    return {
      account,
      period: parsePeriod(request, this.options.maxRangeDays),
      limit: parseLimit(request.limit, this.options),
      kinds: parseNames("kinds", request.kinds, ENTRY_KINDS),
      counterparty: parseCounterparty(request.counterparty),
      interval: parseInterval(request.interval),
      before: request.cursor == null ? undefined : decodeCursor(cursorScope(account), request.cursor),
    };
  }
}

/** A cursor of the history must not pass for one of the ledger. */
function cursorScope(account: string): string {
  return `ledger ${account}`;
}
