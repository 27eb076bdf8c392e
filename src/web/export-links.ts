import { failedAs } from "../client/errors.ts";
import { byId, element, errorLine, fill, note } from "./dom.ts";
import { fetchFile } from "./indexer.ts";
import type { Query } from "./search.ts";

const LEDGER_FORMATS = { CSV: null, Koinly: "koinly", CoinTracking: "cointracking" };
// The browser needs the file until it has begun to save it.
const KEEP_FILE_MS = 60_000;

export interface Offer {
  hasLedger: boolean;
  /** Undefined where there is nothing to export. */
  ledger?: Query;
  events?: Query;
  /** What is wrong with the form. */
  mistake?: string;
  /** What the files will lack, unless the page says so already. */
  cuts?: string[];
}

let offered = "";

export function offerExports(offer: Offer | undefined): void {
  // A link that is replaced between the press and the release of the mouse loses its click.
  if (JSON.stringify(offer ?? null) === offered) return;
  offered = JSON.stringify(offer ?? null);
  fill(byId("export-state"), offer?.mistake && errorLine(offer.mistake), ...(offer?.cuts ?? []).map(note));
  fill(byId("export"), ...(offer ? linksOf(offer) : []));
}

function linksOf({ hasLedger, ledger, events }: Offer): HTMLElement[] {
  const ofEvents = events?.types.length ? { ...events, kinds: events.kinds && events.types } : undefined;
  if (!hasLedger) return [link("Export CSV", "export.csv", "events", ofEvents)];
  return [
    link("Export workbook", "export.xlsx", null, ledger),
    ...Object.entries(LEDGER_FORMATS).map(([label, format]) => link(label, "export.csv", format, ledger)),
    link("Events CSV", "export.csv", "events", ofEvents),
  ];
}

function link(label: string, path: string, format: string | null, query: Query | undefined): HTMLElement {
  if (!query) return element("button", { type: "button", disabled: "" }, label);
  const { account, from, to, counterparty, direction, kinds } = query;
  const given = Object.entries({ account, from, to, counterparty, direction, format, op_types: kinds?.join() });
  const href = `${path}?${new URLSearchParams(given.filter(([, value]) => value) as string[][])}`;
  const made = element("a", { class: "button", href }, label);
  made.addEventListener("click", (event) => {
    event.preventDefault();
    void download(href);
  });
  return made;
}

/** A browser tells the page nothing of a download that fails, so the page fetches the file itself. */
async function download(href: string): Promise<void> {
  const state = byId("export-state");
  const refuse = (reason: string): void => fill(state, errorLine(`Nothing was exported: ${reason}.`));
  fill(state, note("Exporting…"));
  try {
    const reply = await fetchFile(href);
    if (!reply.ok) {
      const isPlain = !reply.headers.get("content-type")?.includes("html");
      return refuse((isPlain && (await reply.text()).trim()) || `the server answered HTTP ${reply.status}`);
    }
    const name = /filename="(.+)"/.exec(reply.headers.get("content-disposition") ?? "")?.[1] ?? "";
    const file = URL.createObjectURL(await reply.blob());
    element("a", { href: file, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(file), KEEP_FILE_MS);
    fill(state, note(`Exported ${name}.`));
  } catch (error) {
    refuse(failedAs(error, "rate-limited") ? error.message : "the indexer did not answer");
  }
}
