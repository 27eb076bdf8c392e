// What income looks like, whether it comes from the ledger or from the events.
import { INCOME_KINDS } from "../ledger/entry.ts";
import { addChart, COLORS, type Plot } from "./chart.ts";
import { byId, element, figure, fill, note, problem } from "./dom.ts";
import type { Span } from "./period.ts";
import { INCOME_LABELS, type IncomeKind } from "./wording.ts";

/** Loads the income section and the `others` that depend on the same answer. */
export async function loadIncome<Answer>(
  read: () => Promise<Answer>,
  show: (answer: Answer, body: HTMLElement) => void | Promise<void>,
  superseded: AbortSignal,
  others: HTMLElement[] = [],
): Promise<void> {
  const body = byId("income-body");
  for (const part of [body, ...others]) fill(part, note("Loading…"));
  fill(byId("income-total"));
  try {
    const found = await read();
    if (!superseded.aborted) await show(found, body);
  } catch (error) {
    if (superseded.aborted) return;
    for (const part of others) fill(part, note("Not available."));
    fill(
      body,
      element("div", {}, ...problem(error, () => superseded.aborted || loadIncome(read, show, superseded, others))),
    );
  }
}

export function amountLine(label: string, figures: (string | false)[], kind = ""): HTMLElement {
  const cells = figures.map((text) => text && element("dd", {}, figure(text)));
  return element("div", { class: kind }, element("dt", {}, label), ...cells);
}

/** A kind has the same colour in every chart. */
export function addIncomeChart(
  parent: HTMLElement,
  { spans, ...plot }: Pick<Plot, "caption" | "asset" | "isEstimated" | "extras"> & { spans: Span[] },
  kinds: readonly IncomeKind[],
  valuesOf: (kind: IncomeKind) => bigint[],
): void {
  const series = kinds.map((kind) => ({
    label: INCOME_LABELS[kind],
    color: COLORS[INCOME_KINDS.indexOf(kind)] as string,
    values: valuesOf(kind),
  }));
  const [dates, names] = [spans.map(({ date }) => date), spans.map(({ name }) => name)];
  addChart(parent, { ...plot, type: "bar", heading: "Days", dates, names, series, sumLabel: "All income" });
}
