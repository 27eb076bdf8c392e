import { WalletHistoryClient } from "../client/index.ts";
import { parseAccount } from "../contract/request.ts";
import { formatDuration } from "../events/time.ts";
import { byId, element, isIncomplete, note, problem } from "./dom.ts";
import { offerExports } from "./export-links.ts";
import { showHistory } from "./history-view.ts";
import { showHoldings } from "./holdings-view.ts";
import { showIncome } from "./income-view.ts";
import { showLedger } from "./ledger-view.ts";
import { patientFetch } from "./patient-fetch.ts";
import { showRewards } from "./rewards-view.ts";
import { FILTERS, mistakeIn, readSearch, toParams, toUrl } from "./search.ts";
import { Verification } from "./verification.ts";
import { readableTime } from "./wording.ts";

const STALE_SECONDS = 300;
const WELCOME = "Type an account name to see what it owns, what it earned, and what it paid.";
const REFRESH_MS = 30_000;

const indexerUrl = new URL(".", location.href).href;
const client = new WalletHistoryClient({ indexerUrl, fetch: patientFetch });
const form = byId<HTMLFormElement>("search");
const field = (name: string): HTMLInputElement => form.elements.namedItem(name) as HTMLInputElement;
let shown = new AbortController();
let charted = new AbortController();
/** Set once it is known what the account shown has. */
let view: { drawCharts(): Promise<void>; offerExports(): void } | undefined;
let lastStepWasList = false;

/** Returns where the history starts, if after the chain does, and where it ends, if well before now. */
async function showFreshness(): Promise<{ earliest?: string; latest?: string }> {
  const line = byId("freshness");
  const warning = (text: string): HTMLElement => element("span", { class: "warning" }, text);
  const status = await client.getStatus().catch(() => undefined);
  if (!status?.indexed_block) {
    line.replaceChildren(warning(status ? "Nothing is indexed yet." : "The indexer does not answer."));
    return {};
  }
  const { indexed_block, indexed_time, lag_seconds, complete, first_time = "" } = status;
  const age = `Up to block ${indexed_block.toLocaleString("en")}, ${formatDuration(lag_seconds)} ago. `;
  line.replaceChildren(
    lag_seconds > STALE_SECONDS ? warning(`${age}Newer events are missing. `) : age,
    complete
      ? "Complete from the start of the chain."
      : warning(`History, totals and exports reach back only to ${readableTime(first_time)}.`),
  );
  return {
    earliest: complete ? undefined : first_time,
    latest: lag_seconds > STALE_SECONDS ? indexed_time : undefined,
  };
}

/** The account's balances and positions, or why the ledger cannot give them. */
async function readHoldings(account: string) {
  try {
    const [now, positions, { items }] = await Promise.all([
      client.getBalances({ account }),
      client.getPositions({ account }),
      client.getLedger({ account, limit: 1 }),
    ]);
    const exists = items.length > 0 || (await client.getWalletHistory({ account, limit: 1 })).items.length > 0;
    return { now, positions, exists };
  } catch (error) {
    return error as Error;
  }
}

async function show(): Promise<void> {
  shown.abort();
  charted.abort();
  shown = new AbortController();
  view = undefined;
  const { signal } = shown;
  const search = readSearch(new URLSearchParams(location.search));
  for (const [name, value] of Object.entries(search)) field(name).value = value;
  document.title = `${search.account && `${search.account} · `}Blurt wallet history`;
  const [state, mistake] = [byId("state"), mistakeIn(search)];
  const refuse = (text: string): void => state.replaceChildren(element("p", { class: "error", role: "alert" }, text));
  byId("results").hidden = true;
  for (const id of ["entries", "events", "history-state", "export-state"]) byId(id).replaceChildren();
  if (mistake) refuse(mistake);
  else state.replaceChildren(note(search.account ? "Loading…" : WELCOME));
  if (mistake || !search.account) return void showFreshness();

  const account = parseAccount(search.account);
  const [{ earliest, latest }, holdings] = await Promise.all([showFreshness(), readHoldings(account)]);
  if (signal.aborted) return;
  const hasLedger = !(holdings instanceof Error);
  if (!hasLedger) {
    const reason = holdings.message.replace(/^.*history incomplete\W*/, "");
    const missing = `Balances, fees and some income are missing: ${reason}.`;
    state.replaceChildren(...(isIncomplete(holdings) ? [note(missing)] : problem(holdings)));
  } else if (holdings.exists) {
    state.replaceChildren();
    showHoldings(holdings.now, holdings.positions);
  } else return refuse(`No such account in the ledger: ${account}. Check the spelling.`);
  byId("name").textContent = `@${account}`;
  for (const part of document.querySelectorAll<HTMLElement>(".needs-ledger")) part.hidden = !hasLedger;
  byId("rewards").hidden = hasLedger;
  byId("results").hidden = byId("export").hidden = false;

  const params = toParams(search, earliest);
  view = {
    drawCharts() {
      charted.abort();
      charted = new AbortController();
      return (hasLedger ? showIncome : showRewards)(client, params, field("interval").value, charted.signal);
    },
    offerExports() {
      const typed = readSearch(new FormData(form));
      if (!typed.account || mistakeIn(typed)) byId("export").replaceChildren();
      else offerExports(toParams(typed, earliest), hasLedger, latest);
    },
  };
  view.offerExports();
  await Promise.all([
    view.drawCharts(),
    hasLedger && showLedger(client, params, signal),
    showHistory(client, params, new Verification(indexerUrl, search.key, params, signal), signal),
  ]);
}

/** Arrow keys change a list at each press, and a run of such changes is one step back. */
function submit(byList: boolean): void {
  const url = toUrl(readSearch(new FormData(form)));
  if (url !== location.search) history[byList && lastStepWasList ? "replaceState" : "pushState"](null, "", url);
  lastStepWasList = byList;
  void show();
}

field("type").append(...Object.entries(FILTERS).map(([value, { label }]) => element("option", { value }, label)));
form.addEventListener("submit", (event) => {
  event.preventDefault();
  submit(false);
});
form.addEventListener("input", () => view?.offerExports());
field("type").addEventListener("change", () => field("account").value && submit(true));
field("interval").addEventListener("change", () => {
  const search = readSearch(new URLSearchParams(location.search));
  history.replaceState(null, "", toUrl({ ...search, interval: field("interval").value }));
  void view?.drawCharts();
});
addEventListener("popstate", () => {
  lastStepWasList = false;
  void show();
});
addEventListener("retry", show);
setInterval(showFreshness, REFRESH_MS);
void show();
