import type { BalancePoint } from "../contract/ledger.ts";
import type { Interval } from "../contract/series.ts";
import { BLURT, fromUnits, toUnits } from "../events/amounts.ts";
import { formatTime, secondsOf } from "../events/time.ts";
import { INCOME_KINDS } from "../ledger/entry.ts";
import { addChart } from "./chart.ts";
import { byId, estimateMark, figure, fill, note } from "./dom.ts";
import { addIncomeChart, amountLine, incomeList, loadIncome } from "./income-parts.ts";
import { client } from "./indexer.ts";
import { lastSecondOf, type Reach } from "./period.ts";
import type { Query } from "./search.ts";
import { type IncomeKind, quantity } from "./wording.ts";
import { blurt, ownedIn, sumOf } from "./worth.ts";

/** The balance over time, and the income and fees of the period. */
export function showIncome(query: Query, reach: Reach, interval: Interval, superseded: AbortSignal): Promise<void> {
  const show = (points: BalancePoint[], body: HTMLElement): void => {
    const isEstimated = points.some(({ basis }) => basis === "estimated");
    showBalances(points, interval, lastSecondOf(query, reach), isEstimated);
    const kinds = INCOME_KINDS.filter((kind) => points.some((point) => point.income[kind]));
    const valuesOf = (kind: IncomeKind): bigint[] => incomeIn(points, kind, "value");
    const total = blurt(sumOf(kinds.flatMap(valuesOf)));
    fill(byId("income-total"), figure(total), " ", estimateMark(isEstimated));
    fill(
      body,
      incomeList(
        kinds,
        (kind) => describeIncome(points, kind),
        amountLine("All income", [total], "sum"),
        amountLine("Fees paid", [blurt(sumOf(points.map(({ fees }) => toUnits(fees))))]),
      ),
      kinds.length === 0 && note("No income in this period."),
    );
    const caption = `Income by ${interval}, with Blurt Power at its worth when paid`;
    addIncomeChart(
      body,
      { caption, asset: BLURT, times: points.map(({ start }) => start), isEstimated },
      kinds,
      valuesOf,
    );
  };
  const { account, from, to } = query;
  const points = client.getBalanceSeries({ account, from, to, interval }).then(({ series }) => series);
  return loadIncome(points, show, superseded, [byId("balance-body")]);
}

function showBalances(points: BalancePoint[], interval: Interval, lastSecond: number, isEstimated: boolean): void {
  const body = byId("balance-body");
  const owned = points.map(({ balances, vesting_rate }) => ownedIn(balances, vesting_rate));
  const closings = [...points.slice(1).map(({ start }) => secondsOf(start) - 1), lastSecond];
  fill(body, points.length === 0 && note("The ledger has nothing for this period."));
  if (points.length === 0) return;
  addChart(body, {
    type: "line",
    caption: `Owned at the end of each ${interval}`,
    asset: BLURT,
    isEstimated,
    heading: "Closing date",
    times: closings.map((time) => formatTime(time)),
    series: [
      { label: "BLURT", values: owned.map(([liquid]) => liquid) },
      { label: "Blurt Power", values: owned.map(([, power]) => power), unit: "BP" },
    ],
  });
}

function incomeIn(points: BalancePoint[], kind: IncomeKind, part: "amount" | "value"): bigint[] {
  return points.map(({ income }) => toUnits(income[kind]?.[part] ?? null));
}

function describeIncome(points: BalancePoint[], kind: IncomeKind): (string | false)[] {
  const liquid = sumOf(incomeIn(points, kind, "amount"));
  const vested = sumOf(incomeIn(points, kind, "value")) - liquid;
  return [liquid !== 0n && blurt(liquid), (vested !== 0n || liquid === 0n) && quantity(fromUnits(vested, BLURT), "BP")];
}
