import { describeAmounts } from "../../contract/amounts.ts";
import { describePeriod } from "../../contract/answers.ts";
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
  type HistoryRequest,
  parseAccount,
  parseCounterparty,
  parseLimit,
  parseNames,
  parsePeriod,
  parseTime,
} from "../../contract/request.ts";
import { parseInterval } from "../../contract/series.ts";
import { ALL_TIME, formatTime } from "../../events/time.ts";
import { ENTRY_KINDS } from "../../ledger/entry.ts";
import type { Abortable } from "../../runtime/waiting.ts";
import type { Reader } from "../../store/read/reader.ts";
import { AnswerCache, covered } from "../answer-cache.ts";
import type { HistoryOptions } from "../history/history.ts";
import { AccountLedger, hasPassed } from "./account.ts";
import { describeRate } from "./answers.ts";
import { LedgerExport } from "./export.ts";
import { parseLedgerCursor, readLedgerPage } from "./page.ts";
import { decodePlaces, POSITION_LIMITS, readPositionsPage } from "./positions.ts";
import { readBalanceSeries } from "./series.ts";
import { LedgerWait, type Reach } from "./waiting.ts";

/** What an account owned, and why that changed. */
export class Ledger {
  private readonly wait: LedgerWait;

  constructor(
    private readonly reader: Reader,
    private readonly options: HistoryOptions,
    private readonly cache = new AnswerCache(reader, 0),
  ) {
    this.wait = new LedgerWait(cache);
  }

  async balances(request: LedgerRequest, asker?: Abortable): Promise<AccountBalances> {
    const { account } = this.parse(request);
    const { block } = request;
    const at = parseTime("at", request.at);
    if (block != null && !(Number.isInteger(block) && block >= 0)) throw invalid("block", "expected a whole number");
    if (block != null && at !== undefined) throw invalid("params", "give block or at, not both");
    const end = Math.ceil(at ?? Number.POSITIVE_INFINITY);
    return await this.read(
      account,
      ["balances", block, at],
      block == null ? { to: end } : { block },
      asker,
      async (ledger) => {
        const mark = block == null ? await ledger.markBefore(end) : await ledger.markAt(block);
        const [sums] = await ledger.sumsAt([mark]);
        const { balances, basis } = ledger.figuresAt(sums as bigint[], mark.number, end);
        return {
          block_num: mark.number,
          timestamp: formatTime(Math.min(mark.time, end - 1)),
          balances: describeAmounts(balances),
          vesting_rate: describeRate(mark.rate),
          basis,
          checked_block: ledger.checkedBlock || null,
        };
      },
    );
  }

  async page(request: LedgerRequest & FilterRequest, asker?: Abortable): Promise<LedgerPage> {
    const { account, limit, period, kinds, counterparty } = this.parse(request);
    const search = { period, kinds, counterparty, ...parseFilters(request), resume: parseLedgerCursor(request.cursor) };
    return await this.read(account, ["ledger", limit, search, request.cursor], period, asker, (ledger) =>
      readLedgerPage(ledger, search, limit, request.cursor),
    );
  }

  async series(request: LedgerRequest, asker?: Abortable): Promise<BalanceSeries> {
    if (request.counterparty != null) throw invalid("counterparty", "a series cannot be filtered by it");
    const { account, period, interval } = this.parse(request);
    return await this.read(account, ["series", period, interval], period, asker, async (ledger) => ({
      ...describePeriod(period),
      interval,
      series: await readBalanceSeries(ledger, period, interval),
    }));
  }

  async positions(request: LedgerRequest, asker?: Abortable): Promise<AccountPositions> {
    const [{ account }, limit] = [this.parse(request), parseLimit(request.limit, POSITION_LIMITS)];
    const after = request.cursor == null ? undefined : decodePlaces(account, request.cursor);
    return await this.read(account, ["positions", limit, after], ALL_TIME, asker, (ledger) => {
      ledger.requireEnd(ALL_TIME.to);
      return readPositionsPage(ledger, limit, after);
    });
  }

  /** `op_types` names kinds of entry. An export is read a piece at a time, so its period needs no cap. */
  async openExport(request: HistoryRequest & FilterRequest, signal?: AbortSignal): Promise<LedgerExport> {
    const account = parseAccount(request.account);
    const search = {
      period: parsePeriod(request, Number.POSITIVE_INFINITY),
      kinds: parseNames("op_types", request.op_types, ENTRY_KINDS),
      counterparty: parseCounterparty(request.counterparty),
      ...parseFilters(request),
    };
    await this.wait.tipFor(search.period);
    return LedgerExport.open(this.reader, account, search, this.options.allowPartial, signal);
  }

  /** Each answer names the ledger's newest block or depends on it, so none outlasts a change. */
  private async read<Answer>(
    account: string,
    question: unknown[],
    reach: Reach,
    asker: Abortable | undefined,
    work: (ledger: AccountLedger) => Promise<Answer>,
  ) {
    const read = () =>
      this.reader.snapshot(async (sql, tip) => {
        const answer = { account, ...(await work(await AccountLedger.open(sql, tip, account))), indexer: covered(tip) };
        const dependsOnClock = "to" in reach && Number.isFinite(reach.to) && !hasPassed(tip, reach.to);
        return { answer, tip, holds: dependsOnClock ? ("now" as const) : ("tip" as const) };
      }, asker?.signal);
    return this.cache.answer(account, JSON.stringify(question), read, await this.wait.tipFor(reach));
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
    };
  }
}
