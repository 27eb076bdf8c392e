import { byId, element, errorLine, fill, note } from "./dom.ts";
import type { Query } from "./search.ts";

const LEDGER_FORMATS = { CSV: null, Koinly: "koinly", CoinTracking: "cointracking" };
// The browser needs the file until it has begun to save it.
const KEEP_FILE_MS = 60_000;

export function offerExports(query: Query | undefined, hasLedger: boolean): void {
  if (!query) {
    fill(byId("export"));
    return;
  }
  const { account, from, to, counterparty, kinds, types } = query;
  const link = (label: string, path: string, format: string | null, names = kinds): HTMLElement => {
    const given = Object.entries({ account, from, to, counterparty, format, op_types: kinds && names?.join() });
    const href = `${path}?${new URLSearchParams(given.filter(([, value]) => value) as string[][])}`;
    const made = element("a", { class: "button", href }, label);
    made.addEventListener("click", (event) => {
      event.preventDefault();
      void download(href);
    });
    return made;
  };
  const ofLedger = [
    link("Export workbook", "export.xlsx", null),
    ...Object.entries(LEDGER_FORMATS).map(([label, format]) => link(label, "export.csv", format)),
  ];
  const ofEvents = types.length > 0 && link(hasLedger ? "Events CSV" : "Export CSV", "export.csv", "events", types);
  fill(byId("export"), ...(hasLedger ? ofLedger : []), ofEvents);
}

/** A browser tells the page nothing of a download that fails, so the page fetches the file itself. */
async function download(href: string): Promise<void> {
  const state = byId("export-state");
  const refuse = (reason: string): void => fill(state, errorLine(`Nothing was exported: ${reason}.`));
  fill(state, note("Exporting…"));
  try {
    const reply = await fetch(href);
    if (!reply.ok) {
      const isPlain = !reply.headers.get("content-type")?.includes("html");
      return refuse((isPlain && (await reply.text()).trim()) || `the server answered HTTP ${reply.status}`);
    }
    const name = /filename="(.+)"/.exec(reply.headers.get("content-disposition") ?? "")?.[1] ?? "";
    const file = URL.createObjectURL(await reply.blob());
    element("a", { href: file, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(file), KEEP_FILE_MS);
    fill(state, note(`Exported ${name}.`));
  } catch {
    refuse("the indexer does not answer");
  }
}
