import type { BalancePoint } from "../contract/ledger.ts";
import type { Interval } from "../contract/series.ts";
import { BLURT, fromUnits, toUnits } from "../events/amounts.ts";
import { INCOME_KINDS } from "../ledger/entry.ts";
import { addChart } from "./chart.ts";
import { byId, element, estimateMark, figure, fill, note, problem } from "./dom.ts";
import { readBalanceSeries } from "./long-periods.ts";
import type { Query } from "./search.ts";
import { INCOME_LABELS, type IncomeKind, quantity } from "./wording.ts";
import { blurt, ownedIn, sumOf } from "./worth.ts";

/** A line of a list of amounts. */
export function amountLine(label: string, figures: (string | false)[], kind = ""): HTMLElement {
  const cells = figures.map((text) => text && element("dd", {}, figure(text)));
  return element("div", { class: kind }, element("dt", {}, label), ...cells);
}

/** The balance over time, and the income and fees of the period. */
export async function showIncome(query: Query, interval: Interval, superseded: AbortSignal): Promise<void> {
  const [balance, income] = [byId("balance-body"), byId("income-body")];
  for (const body of [balance, income]) fill(body, note("Loading…"));
  try {
    const points = await readBalanceSeries(query, interval);
    if (superseded.aborted) return;
    const isEstimated = points.some(({ basis }) => basis === "estimated");
    const shared = { asset: BLURT, starts: points.map(({ start }) => start), isEstimated };
    const owned = points.map(({ balances, vesting_rate }) => ownedIn(balances, vesting_rate));
    fill(balance, points.length === 0 && note("The ledger has nothing for this period."));
    if (points.length > 0)
      addChart(balance, {
        ...shared,
        type: "line",
        caption: `Owned at the end of each ${interval}`,
        series: [
          { label: "BLURT", values: owned.map(([liquid]) => liquid) },
          { label: "Blurt Power", values: owned.map(([, power]) => power) },
        ],
      });

    const kinds = INCOME_KINDS.filter((kind) => points.some((point) => point.income[kind]));
    const series = kinds.map((kind) => ({ label: INCOME_LABELS[kind], values: incomeIn(points, kind, "value") }));
    const total = blurt(sumOf(series.flatMap(({ values }) => values)));
    fill(byId("income-total"), figure(total), " ", estimateMark(isEstimated));
    fill(
      income,
      element(
        "dl",
        { class: "amounts" },
        ...kinds.map((kind) => amountLine(INCOME_LABELS[kind], describeIncome(points, kind))),
        amountLine("All income", [total], "sum"),
        amountLine("Fees paid", [blurt(sumOf(points.map(({ fees }) => toUnits(fees))))]),
      ),
      kinds.length === 0 && note("No income in this period."),
    );
    const caption = `Income by ${interval}, with Blurt Power at its worth when paid`;
    if (kinds.length > 0) addChart(income, { ...shared, type: "bar", caption, series });
  } catch (error) {
    if (superseded.aborted) return;
    fill(balance, note("Not available."));
    fill(income, element("div", {}, ...problem(error)));
  }
}

function incomeIn(points: BalancePoint[], kind: IncomeKind, part: "amount" | "value"): bigint[] {
  return points.map(({ income }) => toUnits(income[kind]?.[part] ?? null));
}

function describeIncome(points: BalancePoint[], kind: IncomeKind): (string | false)[] {
  const liquid = sumOf(incomeIn(points, kind, "amount"));
  const vested = sumOf(incomeIn(points, kind, "value")) - liquid;
  return [liquid !== 0n && blurt(liquid), (vested !== 0n || liquid === 0n) && quantity(fromUnits(vested, BLURT), "BP")];
}
