import type { SeriesPoint } from "../client/index.ts";
import { DAY_SECONDS, secondsOf } from "../events/time.ts";
import { element } from "./dom.ts";
import { quantity } from "./wording.ts";

export const EARNINGS = {
  author_reward: "Author",
  curation_reward: "Curation",
  comment_benefactor_reward: "Beneficiary",
} as const;
const TYPES = Object.keys(EARNINGS) as (keyof typeof EARNINGS)[];
const DAYS_IN: Record<string, number> = { day: 1, week: 7, month: 30 };
const FEWEST_BARS = 8;

/** Stacked bars of VESTS on a true time axis, and the exact figures in a table. Floats only size the bars. */
export function chart(series: readonly SeriesPoint[], interval: string): HTMLElement {
  const dayOf = ({ start }: SeriesPoint): number => secondsOf(start) / DAY_SECONDS;
  const dateOf = ({ start }: SeriesPoint): string => start.slice(0, 10);
  const [first, last] = [series[0] as SeriesPoint, series.at(-1) as SeriesPoint];
  const width = DAYS_IN[interval] ?? 1;
  const days = dayOf(last) - dayOf(first) + width;
  const barWidth = Math.min(0.8 * width, days / FEWEST_BARS);
  const heights = series.map(({ totals }) => TYPES.map((type) => Number(totals[type].vesting_amount)));
  const tallest = Math.max(...heights.map((parts) => parts.reduce((sum, part) => sum + part)));
  const bars = series.flatMap((point, index) => {
    let top = 100;
    return TYPES.map((type, part) => {
      const height = (100 * (heights[index]?.[part] ?? 0)) / (tallest || 1);
      top -= height;
      const x = dayOf(point) - dayOf(first) + (width - barWidth) / 2;
      const title = `${dateOf(point)}: ${EARNINGS[type]}, ${quantity(point.totals[type].vesting_amount, "VESTS")}`;
      return element("rect", { class: type, x, y: top, width: barWidth, height }, element("title", {}, title));
    });
  });
  const caption = `VESTS earned by ${interval}. The tallest bar is about ${tallest.toLocaleString("en", { maximumSignificantDigits: 4 })}.`;
  const row = (tag: string, cells: string[]): HTMLElement =>
    element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  const rows = series.map((point) =>
    row("td", [dateOf(point), ...TYPES.map((type) => point.totals[type].vesting_amount)]),
  );
  return element(
    "figure",
    {},
    element("figcaption", {}, caption),
    element(
      "svg",
      { viewBox: `0 0 ${days} 100`, preserveAspectRatio: "none", role: "img", "aria-label": caption },
      ...bars,
    ),
    element(
      "div",
      { class: "axis note" },
      element("span", {}, dateOf(first)),
      last !== first && element("span", {}, dateOf(last)),
    ),
    element(
      "details",
      {},
      element("summary", {}, "The chart as a table"),
      element("table", {}, row("th", ["From", ...Object.values(EARNINGS)]), ...rows),
    ),
  );
}
