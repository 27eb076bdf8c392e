import { describePeriod } from "../../contract/answers.ts";
import { invalid } from "../../contract/errors.ts";
import { type FilterRequest, parseFilters } from "../../contract/filters.ts";
import type {
  AccountBalances,
  AccountPositions,
  BalanceSeries,
  Currencies,
  LedgerPage,
  LedgerRequest,
  TopAccounts,
} from "../../contract/ledger.ts";
import { type Owner, type OwnerRequest, parseCurrency, parseOwner, parseZone } from "../../contract/owner.ts";
import {
  type HistoryRequest,
  parseCounterparty,
  parseLimit,
  parseNames,
  parsePeriod,
  parseTime,
  parseTransactionId,
} from "../../contract/request.ts";
import { parseInterval } from "../../contract/series.ts";
import { ALL_TIME } from "../../events/time.ts";
import type { Zone } from "../../events/zone.ts";
import { ENTRY_KINDS } from "../../ledger/entry.ts";
import type { Abortable } from "../../runtime/waiting.ts";
import { letsAllThrough } from "../../store/ledger/keys.ts";
import { readCurrencies } from "../../store/prices.ts";
import { FOR_SNAPSHOTS, Gathering } from "../../store/read/gathering.ts";
import type { Reader } from "../../store/read/reader.ts";
import type { Tip } from "../../store/read/window.ts";
import { AnswerCache, covered } from "../answer-cache.ts";
import { type HistoryOptions, LARGEST_QUICK_PAGE } from "../history/history.ts";
import { AccountLedger, hasPassed, type Snapshot } from "./account.ts";
import { readBalances } from "./balances.ts";
import { ChainFacts } from "./chain-facts.ts";
import { LedgerExport } from "./export.ts";
import { ExportOfAll } from "./export-of-all.ts";
import type { ExportSource, Search } from "./exported.ts";
import { OwnerLedger } from "./owner.ts";
import { parseLedgerCursor, readLedgerPage } from "./page.ts";
import { decodePlaces, POSITION_LIMITS, readPositionsPage } from "./positions.ts";
import { readBalanceSeries } from "./series.ts";
import { parseRanking, parseTopCursor, readTopAccounts } from "./top.ts";
import { LedgerWait, type Reach } from "./waiting.ts";

/** `op_types` names kinds of entry. */
type ExportRequest = HistoryRequest & FilterRequest & OwnerRequest;

/** What accounts owned, and why that changed. */
export class Ledger {
  private readonly wait: LedgerWait;
  private readonly facts = new ChainFacts();

  constructor(
    private readonly reader: Reader,
    private readonly options: HistoryOptions,
    private readonly cache = new AnswerCache(reader, 0),
  ) {
    this.wait = new LedgerWait(cache);
  }

  async balances(request: LedgerRequest, asker?: Abortable): Promise<AccountBalances> {
    const block = request.block ?? undefined;
    const { owner } = this.parse(request);
    const at = parseTime("at", request.at, owner.zone);
    if (block !== undefined && !(Number.isInteger(block) && block >= 0))
      throw invalid("block", "expected a whole number");
    if (block !== undefined && at !== undefined) throw invalid("params", "give block or at, not both");
    const [end, listsEach] = [Math.ceil(at ?? Number.POSITIVE_INFINITY), request.accounts != null];
    const reach = block === undefined ? { to: end } : { block };
    return await this.read(
      owner,
      ["balances", block, at, listsEach],
      reach,
      asker,
      (opened) => readBalances(opened, block, end, listsEach),
      true,
    );
  }

  async page(request: LedgerRequest & FilterRequest, asker?: Abortable): Promise<LedgerPage> {
    const { owner, limit, period, kinds, counterparty } = this.parse(request);
    const trxId = request.trx_id == null ? undefined : parseTransactionId("trx_id", request.trx_id);
    const resume = parseLedgerCursor(request.cursor);
    const search = { period, kinds, counterparty, ...parseFilters(request), trxId, resume };
    const isQuick = limit <= LARGEST_QUICK_PAGE && letsAllThrough(search);
    return await this.read(
      owner,
      ["ledger", limit, search, request.cursor],
      period,
      asker,
      (opened) => readLedgerPage(opened, search, limit, request.cursor),
      isQuick,
    );
  }

  async series(request: LedgerRequest, asker?: Abortable): Promise<BalanceSeries> {
    if (request.counterparty != null) throw invalid("counterparty", "a series cannot be filtered by it");
    const { owner, period, interval } = this.parse(request);
    return await this.read(owner, ["series", period, interval], period, asker, async (opened) => ({
      ...describePeriod(period),
      interval,
      ...(await readBalanceSeries(opened, period, interval)),
    }));
  }

  async positions(request: LedgerRequest, asker?: Abortable): Promise<AccountPositions> {
    const { owner } = this.parse(request);
    const [account = ""] = owner.accounts;
    const limit = parseLimit(request.limit, POSITION_LIMITS);
    const after = request.cursor == null ? undefined : decodePlaces(account, request.cursor);
    return await this.read(owner, ["positions", limit, after], ALL_TIME, asker, ({ first }) => {
      first.requireEnd(ALL_TIME.to);
      return readPositionsPage(first, limit, after);
    });
  }

  /** Never remembered: the ranking follows the ledger in its own time. */
  async topAccounts(request: LedgerRequest, asker?: Abortable): Promise<TopAccounts> {
    const [by, limit] = [parseRanking(request.by), parseLimit(request.limit, this.options)];
    const after = parseTopCursor(by, request.cursor);
    return await this.snapshot(
      async (snapshot) => ({ ...(await readTopAccounts(snapshot, by, limit, after)), indexer: covered(snapshot.tip) }),
      asker?.signal,
    );
  }

  async currencies(asker?: Abortable): Promise<Currencies> {
    return { items: [...(await this.reader.read(readCurrencies, asker?.signal))] };
  }

  async openExport(request: ExportRequest, signal?: AbortSignal): Promise<LedgerExport> {
    const owner = parseOwner(request);
    return LedgerExport.open(await this.sourceFor(request, owner.zone), owner, signal);
  }

  /** Every account's entries, one account after another. */
  async openExportOfAll(request: ExportRequest, signal?: AbortSignal): Promise<ExportOfAll> {
    const zone = parseZone(request.timezone);
    const currency = parseCurrency(request.currency);
    return ExportOfAll.open(await this.sourceFor(request, zone), { zone, currency }, signal);
  }

  /** An export is read a piece at a time, so its period needs no cap. */
  private async sourceFor(request: ExportRequest, zone: Zone): Promise<ExportSource> {
    const search: Search = {
      period: parsePeriod(request, Number.POSITIVE_INFINITY, zone),
      kinds: parseNames("op_types", request.op_types, ENTRY_KINDS),
      counterparty: parseCounterparty(request.counterparty),
      ...parseFilters(request),
    };
    await this.wait.until(search.period);
    return { snapshot: this.snapshot, search, allowPartial: this.options.allowPartial };
  }

  private readonly snapshot = <T>(work: (snapshot: Snapshot) => Promise<T>, signal?: AbortSignal): Promise<T> =>
    this.reader.snapshot((sql, tip) => work({ sql, tip, facts: this.facts }), signal);

  /** Each answer names the ledger's newest block or depends on it, so none outlasts a change. */
  private async read<Answer>(
    owner: Owner & { namesZone: boolean },
    question: unknown[],
    reach: Reach,
    asker: Abortable | undefined,
    work: (owner: OwnerLedger) => Promise<Answer>,
    isQuick = false,
  ) {
    const { accounts, zone, currency, namesZone } = owner;
    const named = {
      account: accounts.join(),
      ...(namesZone && { timezone: zone.name }),
      ...(currency && { currency }),
    };
    const to = "to" in reach ? reach.to : undefined;
    const readIf = (isReady: (tip: Tip) => boolean) =>
      this.withOwner(owner, isQuick, asker, async ({ tip }, open) => {
        if (!isReady(tip)) return undefined;
        const answer = { ...named, ...(await work(await open())), indexer: covered(tip) };
        const dependsOnClock = Number.isFinite(to) && !hasPassed(tip, to as number);
        return { answer, tip, holds: dependsOnClock ? ("now" as const) : ("tip" as const) };
      });
    return this.cache.answer(
      named.account,
      JSON.stringify([named.timezone, currency, question]),
      () => this.wait.whenBooked(reach, readIf),
      to === Number.POSITIVE_INFINITY ? () => this.wait.until(reach) : undefined,
    );
  }

  /** Under load, quick requests share one snapshot, and one reading of their accounts. Each is refused on its own. */
  private async withOwner<T>(
    owner: Owner,
    isQuick: boolean,
    asker: Abortable | undefined,
    work: (snapshot: Snapshot, open: () => Promise<OwnerLedger>) => Promise<T>,
  ): Promise<T> {
    if (!isQuick || owner.accounts.length > 1)
      return this.snapshot((snapshot) => work(snapshot, () => OwnerLedger.open(snapshot, owner)), asker?.signal);
    const outcome = await this.reader.snapshotQuick(
      "ledger",
      { owner, work },
      async (sql, tip, questions) => {
        const snapshot = {
          sql,
          tip,
          facts: this.facts,
          gathering: questions.length > 1 ? new Gathering(FOR_SNAPSHOTS) : undefined,
        };
        const ledgers = await AccountLedger.openAll(
          snapshot,
          questions.flatMap((one) => one.owner.accounts),
        );
        return Promise.allSettled(
          questions.map((one, place) =>
            one.work(snapshot, () => OwnerLedger.of(snapshot, one.owner, [ledgers[place] as AccountLedger])),
          ),
        );
      },
      asker,
    );
    if (outcome.status === "rejected") throw outcome.reason;
    return outcome.value;
  }

  /** A bad value is refused even by a method that has no use for the field. */
  private parse(request: LedgerRequest) {
    const owner = { ...parseOwner(request), namesZone: request.timezone != null };
    return {
      owner,
      period: parsePeriod(request, this.options.maxRangeDays, owner.zone),
      limit: parseLimit(request.limit, this.options),
      kinds: parseNames("kinds", request.kinds, ENTRY_KINDS),
      counterparty: parseCounterparty(request.counterparty),
      interval: parseInterval(request.interval),
    };
  }
}
