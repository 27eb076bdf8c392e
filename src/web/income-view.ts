// The period's charts and their tables.
import type { BalancePoint } from "../contract/ledger.ts";
import type { Interval } from "../contract/series.ts";
import { MOVEMENT_LABELS } from "../contract/wording.ts";
import { BLURT, toUnits } from "../events/amounts.ts";
import { formatTime, secondsOf } from "../events/time.ts";
import { INCOME_KINDS } from "../ledger/entry.ts";
import { addChart, COLORS } from "./chart.ts";
import { readableDate, shownZone } from "./clock.ts";
import { byId, element, estimateMark, figure, fill, note } from "./dom.ts";
import { addIncomeChart, loadIncome } from "./income-parts.ts";
import { client } from "./indexer.ts";
import { lastSecondOf, type Reach, type Span, spansOf } from "./period.ts";
import type { Query } from "./search.ts";
import { readOpening, statementOf } from "./statement.ts";
import { type IncomeKind, money } from "./wording.ts";
import { blurt, ownedIn, sumOf, sumOfFiat } from "./worth.ts";

export function showIncome(asked: Query, reach: Reach, interval: Interval, superseded: AbortSignal): Promise<void> {
  const last = lastSecondOf(asked, reach);
  // Its figures come from several answers, which must end at the same block.
  const query = { ...asked, to: formatTime(last + 1) };
  const { accounts, timezone, currency, from, to } = query;
  const read = () =>
    Promise.all([
      client.getBalanceSeries({ accounts, timezone, currency, from, to, interval }),
      readOpening(query, reach),
    ]);
  const show = ([series, opening]: Awaited<ReturnType<typeof read>>, body: HTMLElement): void => {
    const points = series.series;
    const spans = spansOf(
      points.map(({ start }) => secondsOf(start)),
      from,
      last,
      interval,
      shownZone(),
    );
    const isEstimated = points.some(({ basis }) => basis === "estimated");
    const kinds = INCOME_KINDS.filter((kind) => points.some((point) => point.income[kind]));
    const valuesOf = (kind: IncomeKind): bigint[] => points.map(({ income }) => toUnits(income[kind]?.value ?? null));
    showBalances(points, spans, interval, currency, isEstimated);
    fill(
      byId("income-total"),
      "Income ",
      figure(blurt(sumOf(kinds.flatMap(valuesOf)))),
      " ",
      estimateMark(isEstimated),
    );
    const chart = element("div", {}, kinds.length === 0 && note("No income in this period."));
    fill(body, statementOf({ query, opening, series, kinds, last }, superseded), chart);

    const column = (label: string, textOf: (some: BalancePoint[]) => string) => ({
      label,
      cells: [...points.map((point) => textOf([point])), textOf(points)],
    });
    const extras = [column(MOVEMENT_LABELS.fee, (some) => blurt(sumOf(some.map(({ fees }) => toUnits(fees)))))];
    if (currency)
      extras.push(
        column(`Income in ${currency}`, (some) =>
          money(
            sumOfFiat(some.flatMap(({ income }) => Object.values(income).map(({ fiat_value }) => fiat_value))),
            currency,
          ),
        ),
        column(`Fees in ${currency}`, (some) =>
          money(sumOfFiat(some.map(({ fees_fiat_value }) => fees_fiat_value)), currency),
        ),
      );
    const caption = `Income by ${interval}, with Blurt Power at its worth when paid`;
    if (points.length > 0)
      addIncomeChart(chart, { caption, asset: BLURT, spans, isEstimated, extras }, kinds, valuesOf);
  };
  return loadIncome(read, show, superseded, [byId("balance-body")]);
}

function showBalances(
  points: BalancePoint[],
  spans: Span[],
  interval: Interval,
  currency: string | undefined,
  isEstimated: boolean,
): void {
  const body = byId("balance-body");
  const owned = points.map(({ balances, vesting_rate }) => ownedIn(balances, vesting_rate));
  const closings = spans.map(({ last }) => readableDate(last));
  fill(body, points.length === 0 && note("The ledger has nothing for this period."));
  if (points.length === 0) return;
  addChart(body, {
    type: "line",
    caption: `Owned at the end of each ${interval}`,
    asset: BLURT,
    isEstimated,
    heading: "Closing date",
    dates: closings,
    names: closings,
    series: [
      { label: "BLURT", color: COLORS[0], values: owned.map(([liquid]) => liquid) },
      { label: "Blurt Power", color: COLORS[1], values: owned.map(([, power]) => power), unit: "BP" },
    ],
    sumLabel: "Owned",
    extras: currency
      ? [{ label: `In ${currency}`, cells: points.map(({ fiat_value }) => money(fiat_value, currency)) }]
      : [],
  });
}
