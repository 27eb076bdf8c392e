// Shows a search, and keeps whatever the last one had in common with it.
import type { Interval } from "../contract/series.ts";
import { type Account, describeMissing, readAccount } from "./account.ts";
import { showBalanceProof } from "./balance-proof.ts";
import { shownZone } from "./clock.ts";
import { byId, element, errorLine, fill, note, problem, reveal, updateAccountLinks } from "./dom.ts";
import { showEvents } from "./events-view.ts";
import { type Offer, offerExports } from "./export-links.ts";
import { offerCurrency } from "./form.ts";
import { watchServer } from "./freshness.ts";
import { showHoldings } from "./holdings-view.ts";
import { showIncome } from "./income-view.ts";
import { client } from "./indexer.ts";
import { showLedger } from "./ledger-view.ts";
import { describeCuts, intervalFor } from "./period.ts";
import { showRewards } from "./rewards-view.ts";
import { BAD_DATE, mistakeIn, narrowsRows, ownerOf, periodOf, type Search, searchInUrl, toQuery } from "./search.ts";
import { showWrongKey } from "./signer.ts";
import { showTopAccounts } from "./top-view.ts";

/** A part of the page, which loads again only when what it shows has changed. */
class Part {
  private question = "";
  private loading = new AbortController();
  private loaded = Promise.resolve();

  show(question: unknown[], load: (superseded: AbortSignal) => Promise<void>): Promise<void> {
    if (JSON.stringify(question) === this.question) return this.loaded;
    this.reset();
    this.question = JSON.stringify(question);
    this.loaded = load(this.loading.signal);
    return this.loaded;
  }

  reset(): void {
    this.loading.abort();
    this.loading = new AbortController();
    this.question = "";
  }
}

const [key, top] = [new Part(), new Part()];
const parts = { account: new Part(), charts: new Part(), rows: new Part() };
/** The last that was read. While another loads, it still tells the exports how far the index reaches. */
let account: Account | undefined;
let shownOwner = "";
let hasBadDate = false;

export function reloadResults(): void {
  for (const part of [key, top, ...Object.values(parts)]) part.reset();
}

/** What is still being typed is not in the address yet, so the figures are set back until it is. */
export function showDraft(differs: boolean, isBadDate: boolean): void {
  hasBadDate = isBadDate;
  document.body.classList.toggle("draft", differs || isBadDate);
  showExports();
}

/** Resolves when all is shown, with at least so many rows if there are. */
export async function showResults(search: Search, rows = 0): Promise<void> {
  updateAccountLinks();
  void key.show([search.key], (superseded) => showWrongKey(search.key, superseded));
  const mistake = mistakeIn(search);
  reveal("top", !mistake && !search.account);
  if (mistake || !search.account) {
    parts.account.reset();
    clear(...(mistake ? [errorLine(mistake)] : []));
    // A filter that is wrong must be in reach.
    const isInFilter = Boolean(mistake && !mistakeIn({ ...search, counterparty: "", from: "", to: "", timezone: "" }));
    reveal("filters", isInFilter);
    if (isInFilter) byId<HTMLDetailsElement>("filters").open = true;
    watchServer();
    if (!mistake)
      await top.show([search.by, search.timezone], (superseded) => showTopAccounts(search.by, rows, superseded));
    return;
  }
  const { interval: _, ...question } = search;
  await parts.account.show([question], (superseded) => loadAccount(search, rows, superseded));
  if (account && !byId("results").ariaBusy && !byId("results").hidden) await showPeriod(account, searchInUrl(), rows);
}

async function loadAccount(search: Search, rows: number, superseded: AbortSignal): Promise<void> {
  const owner = ownerOf(search);
  if (JSON.stringify(owner) !== shownOwner) clear(note("Loading…"));
  for (const part of [parts.charts, parts.rows]) part.reset();
  for (const id of ["income-total", "income-period", "list", "list-count", "list-note", "verification", "reach"])
    fill(byId(id));
  for (const id of ["balance-body", "income-body", "list-state"]) fill(byId(id), note("Loading…"));
  if (!hasBadDate) fill(byId("export-state"));
  byId("results").ariaBusy = "true";
  const found = await readAccount(owner).catch((error: Error) => error);
  if (superseded.aborted) return;
  byId("results").ariaBusy = null;
  if (found instanceof Error) {
    const again = (): void => {
      parts.account.reset();
      void showResults(searchInUrl(), rows);
    };
    if (owner.currency) {
      reveal("filters", true);
      void client.getCurrencies().then(
        ({ items }) => items.map(({ currency }) => offerCurrency(currency)),
        () => {},
      );
    }
    return clear(...problem(found, again));
  }
  const refusal = describeRefusal(found);
  reveal("filters", refusal.length === 0);
  account = refusal.length === 0 ? found : undefined;
  if (!account) return clear(...refusal);
  shownOwner = JSON.stringify(owner);
  fill(byId("state"));
  for (const id of ["overview", "results"]) reveal(id, true);
  for (const { currency } of found.currencies) offerCurrency(currency);
  showHoldings(found);
  if (found.books) showBalanceProof(owner.accounts, found.books.now, search.key, superseded);
  showExports();
}

function showExports(): void {
  offerExports(account && offerFor(account, searchInUrl()));
}

function offerFor({ reach, books }: Account, search: Search): Offer {
  const hasLedger = Boolean(books);
  if (hasBadDate) return { hasLedger, mistake: BAD_DATE };
  if (!search.account || mistakeIn(search)) return { hasLedger };
  return {
    hasLedger,
    ledger: books && toQuery(search, books.reach),
    // The next block's transactions will carry the last block's time, so that second is not whole yet.
    events: toQuery(search, { ...reach, last: reach.last - 1 }),
  };
}

function clear(...message: HTMLElement[]): void {
  shownOwner = "";
  for (const part of [parts.charts, parts.rows]) part.reset();
  fill(byId("state"), ...message);
  for (const id of ["overview", "results", "skip"]) reveal(id, false);
  byId("results").ariaBusy = null;
  showExports();
}

/** Why nothing can be shown, if so. */
function describeRefusal({ names, unknown, reach, books, missing }: Account): HTMLElement[] {
  if (!books && names.length > 1) return [errorLine(`Several accounts need the ledger: ${missing}.`)];
  if (unknown.length === 0) return [];
  const isWhole = reach.isComplete && !reach.isBehind;
  return [
    errorLine(`${books ? `No such account: ${unknown.join(", ")}` : `${unknown} has no history`}. Check the spelling.`),
    ...(books ? [] : [note(`It may still exist and own funds. ${describeMissing(missing)}`)]),
    ...(isWhole
      ? []
      : [note("The index lacks some of the chain, so an account that was active only then looks the same.")]),
  ];
}

async function showPeriod(found: Account, search: Search, rows: number): Promise<void> {
  const { books, currencies } = found;
  const [period, reach] = [periodOf(search), books?.reach ?? found.reach];
  const query = toQuery(search, reach);
  const isMadeUp = currencies.some(({ currency, made_up }) => made_up && currency === search.currency);
  const notices = [
    ...describeCuts(period, found.reach, books?.reach),
    isMadeUp && `The prices in ${search.currency} are made up.`,
    search.currency && !books && `Values in ${search.currency} need the ledger.`,
  ];
  fill(byId("reach"), ...notices.map((text) => text && element("p", { class: "notice" }, text)));
  fill(byId("zone"), shownZone().name);
  const needs = { "under-way": books, balance: books && query, income: query, rows: query, skip: query };
  for (const [id, need] of Object.entries(needs)) reveal(id, Boolean(need));
  if (!query) return;

  const interval = (search.interval as Interval) || intervalFor(period, reach);
  fill(byId("income-title"), books ? "This period" : "Income");
  fill(byId("list-title"), books ? "Ledger" : "Events");
  byId("rows").className = books ? "" : "plain";
  byId("income-scope").hidden = !narrowsRows(query);
  const listing = { query, key: search.key, atLeast: rows };
  await Promise.all([
    parts.charts.show([interval], (superseded) =>
      (books ? showIncome : showRewards)(query, reach, interval, superseded),
    ),
    parts.rows.show([], (superseded) =>
      books ? showLedger(listing, books, superseded) : showEvents(listing, found, superseded),
    ),
  ]);
}
