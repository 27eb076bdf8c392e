// Shows a search, and keeps whatever the last one had in common with it.
import { parseAccount } from "../contract/request.ts";
import type { Interval } from "../contract/series.ts";
import { type Account, readAccount } from "./account.ts";
import { byId, element, errorLine, fill, note, problem, updateAccountLinks } from "./dom.ts";
import { offerExports } from "./export-links.ts";
import { watchServer } from "./freshness.ts";
import { showHistory } from "./history-view.ts";
import { describeMissing, showHoldings } from "./holdings-view.ts";
import { showIncome } from "./income-view.ts";
import { showLedger } from "./ledger-view.ts";
import { describeCuts, intervalFor, typedPeriod } from "./period.ts";
import { showRewards } from "./rewards-view.ts";
import { mistakeIn, narrowsRows, type Search, toQuery } from "./search.ts";

const WELCOME = "Type an account name to see what it owns, what it earned, and what it paid.";

/** A part of the page, which loads again only when what it shows has changed. */
class Part {
  private question = "";
  private loading = new AbortController();

  show(question: unknown[], load: (superseded: AbortSignal) => Promise<void>): void {
    if (JSON.stringify(question) === this.question) return;
    this.reset();
    this.question = JSON.stringify(question);
    void load(this.loading.signal);
  }

  reset(): void {
    this.loading.abort();
    this.loading = new AbortController();
    this.question = "";
  }
}

const parts = { account: new Part(), charts: new Part(), ledger: new Part(), history: new Part() };
let account: Account | undefined;
let latest: Search | undefined;

/** With `anew`, nothing that was loaded is kept. `onShown` is called whenever the account's parts have been set up. */
export function showResults(search: Search, anew: boolean, onShown: () => void): void {
  const isNewPeriod = search.from !== latest?.from || search.to !== latest?.to;
  latest = search;
  updateAccountLinks();
  const mistake = mistakeIn(search);
  if (mistake || !search.account) {
    clear(mistake ? errorLine(mistake) : element("p", { class: "welcome" }, WELCOME));
    // A filter that is wrong must be in reach.
    const isInFilter = Boolean(search.account && !mistakeIn({ ...search, counterparty: "", from: "", to: "" }));
    byId("filters").hidden = !isInFilter;
    if (isInFilter) byId<HTMLDetailsElement>("filters").open = true;
    watchServer();
    return;
  }
  const name = parseAccount(search.account);
  if (name !== account?.name) clear(note("Loading…"));
  if (anew) for (const part of Object.values(parts)) part.reset();
  if (anew || isNewPeriod) {
    parts.charts.reset();
    fill(byId("income-total"));
    for (const id of ["balance-body", "income-body"]) fill(byId(id), note("Loading…"));
  }
  const { from, to, counterparty, type, direction } = search;
  parts.account.show([name, from, to, counterparty, type, direction], async (superseded) => {
    for (const list of [parts.ledger, parts.history]) list.reset();
    byId("results").ariaBusy = "true";
    const found = await readAccount(name).catch((error: Error) => error);
    if (superseded.aborted) return;
    byId("results").ariaBusy = null;
    if (found instanceof Error) return clear(...problem(found));
    if (!found.exists) return clear(...describeAbsence(found));
    account = found;
    showHoldings(found);
    showPeriod(found, latest as Search);
    onShown();
  });
  if (!account || byId("results").ariaBusy) return;
  showPeriod(account, search);
  onShown();
}

/** The links follow the form as it is typed in. `unreadable` is a mistake that its values do not show. */
export function showExports(typed: Search, unreadable: string | undefined): void {
  if (!account) return;
  const { reach, books } = account;
  const hasLedger = Boolean(books);
  const mistake = unreadable ?? (typed.account ? mistakeIn(typed) : "Type an account name.");
  const isApplied = typed.from === latest?.from && typed.to === latest?.to;
  offerExports(
    mistake
      ? { hasLedger, mistake }
      : {
          hasLedger,
          ledger: books && toQuery(typed, books.reach),
          // The next block's transactions will carry the last block's time, so that second is not whole yet.
          events: toQuery(typed, { ...reach, last: reach.last - 1 }),
          cuts: isApplied ? [] : describeCuts(typedPeriod(typed), reach, books?.reach),
        },
  );
}

function clear(...message: HTMLElement[]): void {
  account = undefined;
  for (const part of Object.values(parts)) part.reset();
  for (const id of ["overview", "filters", "results"]) byId(id).hidden = true;
  for (const id of ["entries", "events", "verification"]) fill(byId(id));
  offerExports(undefined);
  fill(byId("state"), ...message);
}

function describeAbsence({ name, reach, books, missing }: Account): HTMLElement[] {
  const isWhole = reach.isComplete && !reach.isBehind;
  return [
    errorLine(`${books ? `No such account: ${name}` : `${name} has no history`}. Check the spelling.`),
    ...(books
      ? [note("An account that has never held or moved funds looks the same.")]
      : [note(`It may still exist and own funds. ${describeMissing(missing)}`)]),
    ...(isWhole
      ? []
      : [note("The index lacks some of the chain, so an account that was active only then looks the same.")]),
  ];
}

function showPeriod({ reach, books }: Account, search: Search): void {
  const [period, hasLedger] = [typedPeriod(search), Boolean(books)];
  const [ofEvents, ofLedger] = [toQuery(search, reach), books && toQuery(search, books.reach)];
  const ofIncome = books ? ofLedger : ofEvents;
  const view = ofLedger && search.view !== "history" ? "ledger" : "history";
  fill(byId("state"));
  fill(
    byId("reach"),
    ...describeCuts(period, reach, books?.reach).map((cut) => element("p", { class: "notice" }, cut)),
  );
  for (const id of ["overview", "filters", "results"]) byId(id).hidden = false;
  const needs = { "under-way": books, balance: ofLedger, "ledger-tab": ofLedger, income: ofIncome, rows: ofEvents };
  for (const [id, need] of Object.entries(needs)) byId(id).hidden = !need;
  for (const name of ["ledger", "history"]) {
    byId(name).hidden = byId(`${name}-count`).hidden = name !== view;
    byId(`${name}-tab`).ariaPressed = String(name === view);
  }

  if (ofIncome) {
    const interval = (search.interval as Interval) || intervalFor(period, reach);
    fill(byId("income-title"), hasLedger ? "Income and fees" : "Income");
    byId("income-scope").hidden = !narrowsRows(ofIncome);
    parts.charts.show([search.from, search.to, interval, hasLedger], (superseded) => {
      fill(byId("income-total"));
      return (hasLedger ? showIncome : showRewards)(ofIncome, books?.reach ?? reach, interval, superseded);
    });
  }
  if (ofLedger && view === "ledger") parts.ledger.show([ofLedger], (superseded) => showLedger(ofLedger, superseded));
  else if (ofEvents)
    parts.history.show([ofEvents, search.key], (superseded) =>
      showHistory(ofEvents, search.key, hasLedger, superseded),
    );
}
