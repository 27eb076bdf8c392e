// Shows a search, and keeps whatever the last one had in common with it.
import { parseAccount } from "../contract/request.ts";
import type { Interval } from "../contract/series.ts";
import { type Account, readAccount } from "./account.ts";
import { byId, element, errorLine, fill, note, problem } from "./dom.ts";
import { offerExports } from "./export-links.ts";
import { watchServer } from "./freshness.ts";
import { showHistory } from "./history-view.ts";
import { showHoldings } from "./holdings-view.ts";
import { showIncome } from "./income-view.ts";
import { showLedger } from "./ledger-view.ts";
import { describeCut, intervalFor, typedPeriod } from "./period.ts";
import { showRewards } from "./rewards-view.ts";
import { mistakeIn, type Search, toQuery } from "./search.ts";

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
let latest: Search;

/** With `anew`, nothing that was loaded is kept. */
export function showResults(search: Search, anew: boolean): void {
  latest = search;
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
  const { from, to, counterparty, type } = search;
  parts.account.show([name, from, to, counterparty, type], async (superseded) => {
    for (const list of [parts.ledger, parts.history]) list.reset();
    byId("results").ariaBusy = "true";
    const found = await readAccount(name).catch((error: Error) => error);
    if (superseded.aborted) return;
    byId("results").ariaBusy = null;
    if (found instanceof Error) return clear(...problem(found));
    if (!found.exists) return clear(...describeAbsence(found));
    account = found;
    showHoldings(found);
    showPeriod(found, latest);
  });
  if (account && !byId("results").ariaBusy) showPeriod(account, search);
}

/** The links follow the form as it is typed in. */
export function showExports(typed: Search): void {
  const query = account && typed.account && !mistakeIn(typed) ? toQuery(typed, account.reach) : undefined;
  offerExports(query, Boolean(account?.books));
}

function clear(...message: HTMLElement[]): void {
  account = undefined;
  for (const part of Object.values(parts)) part.reset();
  for (const id of ["overview", "filters", "results"]) byId(id).hidden = true;
  for (const id of ["export", "export-state", "entries", "events", "verification"]) fill(byId(id));
  fill(byId("state"), ...message);
}

function describeAbsence({ name, reach }: Account): HTMLElement[] {
  return [
    errorLine(`No such account: ${name}. Check the spelling.`),
    note(
      reach.isComplete && !reach.isBehind
        ? "An account that has never moved funds may look the same."
        : "The index lacks some of the chain, so an account that was active only then looks the same.",
    ),
  ];
}

function showPeriod({ reach, books }: Account, search: Search): void {
  const [period, query, hasLedger] = [typedPeriod(search), toQuery(search, reach), Boolean(books)];
  const view = hasLedger && search.view !== "history" ? "ledger" : "history";
  const cut = describeCut(period, reach);
  fill(byId("state"));
  fill(byId("reach"), cut && element("p", { class: "notice" }, cut));
  for (const id of ["overview", "filters", "results"]) byId(id).hidden = false;
  for (const part of document.querySelectorAll<HTMLElement>(".needs-ledger, .needs-period"))
    part.hidden = (part.matches(".needs-ledger") && !hasLedger) || (part.matches(".needs-period") && !query);
  for (const name of ["ledger", "history"]) {
    byId(name).hidden = byId(`${name}-count`).hidden = name !== view;
    byId(`${name}-tab`).ariaPressed = String(name === view);
  }
  showExports(search);
  if (!query) return;

  const interval = (search.interval as Interval) || intervalFor(period, reach);
  fill(byId("income-title"), hasLedger ? "Income and fees" : "Income");
  byId("income-scope").hidden = !query.counterparty && !query.kinds;
  parts.charts.show([search.from, search.to, interval, hasLedger], (superseded) => {
    fill(byId("income-total"));
    return (hasLedger ? showIncome : showRewards)(query, interval, superseded);
  });
  if (view === "ledger") parts.ledger.show([query], (superseded) => showLedger(query, superseded));
  else parts.history.show([query, search.key], (superseded) => showHistory(query, search.key, hasLedger, superseded));
}
