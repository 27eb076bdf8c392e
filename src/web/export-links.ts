import type { Params } from "../client/index.ts";
import { OP_TYPES } from "../events/operations.ts";
import { formatTime, secondsOf } from "../events/time.ts";
import { byId, element } from "./dom.ts";
import { readableTime } from "./wording.ts";

/** `latest` is where an index that is behind ends. It refuses an export with no end, so the link names that one. */
export function offerExports(params: Params, hasLedger: boolean, latest?: string): void {
  const { account, from, counterparty, op_types } = params;
  const end = params.to ? undefined : latest;
  const period = { account, from, to: end ? formatTime(secondsOf(end) + 1) : params.to, counterparty };
  const link = (label: string, path: string, more = {}): HTMLElement => {
    const query = new URLSearchParams(
      Object.entries({ ...period, ...more }).filter(([, value]) => value) as string[][],
    );
    const href = `${path}?${query}`;
    const made = element("a", { class: "button", href }, end ? `${label} up to ${readableTime(end)}` : label);
    made.addEventListener("click", (event) => {
      event.preventDefault();
      void download(href);
    });
    return made;
  };
  const events = { format: "events", op_types: op_types?.length === OP_TYPES.length ? null : op_types?.join() };
  byId("export").replaceChildren(
    ...(hasLedger
      ? [link("Export workbook", "export.xlsx"), link("Export CSV", "export.csv")]
      : [link("Export CSV", "export.csv", events)]),
  );
}

/** A browser tells the page nothing of a download that fails, so ask first whether the server is there. */
async function download(href: string): Promise<void> {
  const isUp = await fetch("web/icon.svg").then(
    (reply) => reply.ok,
    () => false,
  );
  byId("export-state").textContent = isUp ? "" : "Nothing was exported: the indexer does not answer.";
  if (isUp) element("a", { href, download: "" }).click();
}
