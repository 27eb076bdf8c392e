// What income looks like, whether it comes from the ledger or from the events.
import type { Asset } from "../events/amounts.ts";
import { addChart } from "./chart.ts";
import { byId, element, figure, fill, note, problem } from "./dom.ts";
import { INCOME_LABELS, type IncomeKind } from "./wording.ts";

/** Loads the income section and the `others` that depend on the same answer. */
export async function loadIncome<Answer>(
  answer: Promise<Answer>,
  show: (answer: Answer, body: HTMLElement) => void | Promise<void>,
  superseded: AbortSignal,
  others: HTMLElement[] = [],
): Promise<void> {
  const body = byId("income-body");
  for (const part of [body, ...others]) fill(part, note("Loading…"));
  try {
    const found = await answer;
    if (!superseded.aborted) await show(found, body);
  } catch (error) {
    if (superseded.aborted) return;
    for (const part of others) fill(part, note("Not available."));
    fill(body, element("div", {}, ...problem(error)));
  }
}

export function amountLine(label: string, figures: (string | false)[], kind = ""): HTMLElement {
  const cells = figures.map((text) => text && element("dd", {}, figure(text)));
  return element("div", { class: kind }, element("dt", {}, label), ...cells);
}

export function incomeList(
  kinds: readonly IncomeKind[],
  figuresOf: (kind: IncomeKind) => (string | false)[],
  ...lastLines: HTMLElement[]
): HTMLElement {
  const lines = kinds.map((kind) => amountLine(INCOME_LABELS[kind], figuresOf(kind)));
  return element("dl", { class: "amounts" }, ...lines, ...lastLines);
}

/** `times` are the starts of the intervals. */
export function addIncomeChart(
  parent: HTMLElement,
  plot: { caption: string; asset: Asset; times: string[]; isEstimated?: boolean },
  kinds: readonly IncomeKind[],
  valuesOf: (kind: IncomeKind) => bigint[],
): void {
  const series = kinds.map((kind) => ({ label: INCOME_LABELS[kind], values: valuesOf(kind) }));
  if (series.length > 0) addChart(parent, { ...plot, type: "bar", heading: "From", series });
}
