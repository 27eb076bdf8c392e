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
}

interface Choice {
  label: string;
  /** Undefined while it cannot be had. */
  href: string | undefined;
}

let shownMistake: string | undefined;

export function offerExports(offer: Offer | undefined): void {
  const [links, choices] = [byId("export"), offer ? choicesOf(offer) : []];
  if (offer?.mistake !== shownMistake) fill(byId("export-state"), offer?.mistake && errorLine(offer.mistake));
  shownMistake = offer?.mistake;
  // A link that is replaced between the press and the release of the mouse loses its click.
  if (links.childElementCount !== choices.length) fill(links, ...choices.map(({ label }) => link(label)));
  for (const [at, { href }] of choices.entries()) {
    const made = links.children[at] as HTMLElement;
    made.ariaDisabled = href ? null : "true";
    if (href) made.setAttribute("href", href);
    else made.removeAttribute("href");
  }
}

function choicesOf({ hasLedger, ledger, events }: Offer): Choice[] {
  // Plain events are of one account, and have no prices.
  const ofEvents =
    events?.types.length && events.accounts.length === 1
      ? { ...events, currency: undefined, kinds: events.kinds && events.types }
      : undefined;
  if (!hasLedger) return [choice("Export CSV", "export.csv", "events", ofEvents)];
  return [
    choice("Export workbook", "export.xlsx", null, ledger),
    ...Object.entries(LEDGER_FORMATS).map(([label, format]) => choice(label, "export.csv", format, ledger)),
    choice("Events CSV", "export.csv", "events", ofEvents),
  ];
}

function choice(label: string, path: string, format: string | null, query: Query | undefined): Choice {
  if (!query) return { label, href: undefined };
  const { accounts, kinds, types: _, ...rest } = query;
  const whose = { [accounts.length > 1 ? "accounts" : "account"]: accounts.join() };
  const given = Object.entries({ ...whose, ...rest, format, op_types: kinds?.join() });
  return { label, href: `${path}?${new URLSearchParams(given.filter(([, value]) => value) as string[][])}` };
}

function link(label: string): HTMLElement {
  const made = element("a", { class: "button", role: "link", tabindex: 0 }, label);
  made.addEventListener("click", (event) => {
    event.preventDefault();
    const href = made.getAttribute("href");
    if (href) void download(href);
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
