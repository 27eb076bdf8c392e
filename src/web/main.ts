import { type Params, WalletHistoryClient } from "../client/index.ts";
import { formatDuration, formatTime, secondsOf } from "../events/time.ts";
import { byId, element } from "./dom.ts";
import { showHistory } from "./history-view.ts";
import { patientFetch } from "./patient-fetch.ts";
import { showRewards } from "./rewards-view.ts";
import { exportUrl, FILTERS, readSearch, toParams, toUrl } from "./search.ts";
import { Verification } from "./verification.ts";
import { readableTime } from "./wording.ts";

const STALE_SECONDS = 300;
const REFRESH_MS = 30_000;

const indexerUrl = new URL(".", location.href).href;
const client = new WalletHistoryClient({ indexerUrl, fetch: patientFetch });
const form = byId<HTMLFormElement>("search");
const field = (name: string): HTMLInputElement => form.elements.namedItem(name) as HTMLInputElement;
let shown = new AbortController();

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

function offerExport(params: Params, latest: string | undefined): void {
  const link = byId<HTMLAnchorElement>("export");
  // An index that is behind refuses an export with no end, so the link names the end that there is.
  const end = params.to ? undefined : latest;
  const to = end ? formatTime(secondsOf(end) + 1) : params.to;
  link.href = exportUrl({ ...params, to });
  link.textContent = end ? `Export CSV up to ${readableTime(end)}` : "Export CSV";
}

async function show(): Promise<void> {
  shown.abort();
  shown = new AbortController();
  const { signal } = shown;
  const search = readSearch(new URLSearchParams(location.search));
  for (const [name, value] of Object.entries(search)) field(name).value = value;
  document.title = `${search.account && `${search.account} · `}Blurt wallet history`;
  byId("welcome").hidden = Boolean(search.account);
  byId("results").hidden = !search.account;
  const { earliest, latest } = await showFreshness();
  if (signal.aborted || !search.account) return;
  byId("export").hidden = false;
  const params = toParams(search, earliest);
  const verification = new Verification(indexerUrl, search.key, params, signal);
  await Promise.all([
    offerExport(params, latest),
    showRewards(client, params, search.interval, signal),
    showHistory(client, params, verification, signal),
  ]);
}

field("type").append(...Object.entries(FILTERS).map(([value, { label }]) => element("option", { value }, label)));
form.addEventListener("submit", (event) => {
  event.preventDefault();
  const url = toUrl(readSearch(new FormData(form)));
  if (url !== location.search) history.pushState(null, "", url);
  void show();
});
for (const name of ["type", "interval"])
  field(name).addEventListener("change", () => field("account").value && form.requestSubmit());
addEventListener("popstate", show);
setInterval(showFreshness, REFRESH_MS);
void show();
