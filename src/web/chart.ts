import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  Filler,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
} from "chart.js";
import { type Asset, fromUnits } from "../events/amounts.ts";
import { byId, element, estimateMark, fill, table } from "./dom.ts";
import { quantity } from "./wording.ts";
import { sumOf } from "./worth.ts";

Chart.register(BarController, BarElement, LineController, LineElement, PointElement, Filler);
Chart.register(CategoryScale, LinearScale, Legend, Tooltip);

export const COLORS = ["#e8681c", "#3b82f6", "#8b5cf6", "#16a36a", "#d4a017", "#db4f8e", "#14a3b8"] as const;
const FEW_POINTS = 20;
const PIXELS = { date: 105, valueAxis: 60 };

export interface Plot {
  type: "bar" | "line";
  caption: string;
  isEstimated?: boolean;
  asset: Asset;
  /** For each interval, its date on the axis and its full name. `heading` says what those names are. */
  dates: string[];
  names: string[];
  heading: string;
  /** Exact units, one for each interval. Floats only size the shapes. */
  series: { label: string; color: string; values: bigint[]; unit?: string }[];
  /** The table's column for the sum of the series. */
  sumLabel: string;
  /** More columns for the table. Those of a bar chart end with their total. */
  extras?: { label: string; cells: string[] }[];
}

// A canvas does not follow the style sheet.
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
  for (const chart of Object.values(Chart.instances)) chart.update();
});
// Chart.js calls a colour that is a function at each update, though its types do not say so of every option.
const ink = (() => getComputedStyle(byId("freshness")).color) as unknown as string;

function tableOf({ type, asset, heading, names, series, sumLabel, extras = [] }: Plot): HTMLElement {
  const cellsOf = (name: string, at: number, values: bigint[]): string[] => [
    name,
    ...[...values, sumOf(values)].map((units, part) =>
      quantity(fromUnits(units, asset), series[part]?.unit ?? asset.symbol),
    ),
    ...extras.map(({ cells }) => cells[at] ?? ""),
  ];
  const figures = table(
    [heading, ...series.map(({ label }) => label), sumLabel, ...extras.map(({ label }) => label)],
    names.map((name, at) =>
      cellsOf(
        name,
        at,
        series.map(({ values }) => values[at] ?? 0n),
      ),
    ),
    type === "bar"
      ? cellsOf(
          "Total",
          names.length,
          series.map(({ values }) => sumOf(values)),
        )
      : undefined,
  );
  return element(
    "details",
    { class: "note" },
    element("summary", {}, "As a table"),
    element("div", { class: "scroll", tabindex: 0 }, figures),
  );
}

/** Adds a stacked chart to `parent`. Its values show on hover, under the arrow keys, and in a table. */
export function addChart(parent: HTMLElement, plot: Plot): void {
  const { type, caption, isEstimated = false, asset, dates, names, series } = plot;
  for (const drawn of Object.values(Chart.instances)) if (!drawn.canvas.isConnected) drawn.destroy();
  if (series.length === 0) {
    parent.append(tableOf(plot));
    return;
  }
  const exact = (part: number, at: number): string =>
    quantity(fromUnits(series[part]?.values[at] ?? 0n, asset), series[part]?.unit ?? asset.symbol);
  const label = `${caption}. The arrow keys read its values.`;
  const canvas = element("canvas", { role: "img", tabindex: 0, "aria-label": label }) as HTMLCanvasElement;
  const spoken = element("output", { class: "spoken" });
  parent.append(
    element(
      "figure",
      {},
      element("figcaption", { class: "note" }, `${caption} `, estimateMark(isEstimated)),
      element("div", { class: "plot" }, canvas),
      spoken,
      tableOf(plot),
    ),
  );
  Chart.defaults.font.family = getComputedStyle(canvas).fontFamily;
  const chart = new Chart(canvas, {
    type,
    data: {
      labels: dates,
      datasets: series.map(({ label, color, values }, part) => ({
        label,
        data: values.map((units) => Number(fromUnits(units, asset))),
        borderColor: color,
        backgroundColor: `${color}${type === "line" ? "44" : ""}`,
        ...(type === "line"
          ? { fill: part > 0 ? "-1" : "origin", borderWidth: 2, pointRadius: dates.length < FEW_POINTS ? 3 : 0 }
          : { maxBarThickness: 48 }),
      })),
    },
    options: {
      animation: false,
      maintainAspectRatio: false,
      locale: "en",
      interaction: { mode: "index", intersect: false },
      scales: {
        x: {
          stacked: true,
          grid: { display: false },
          ticks: { color: ink, maxRotation: 0, autoSkip: false },
          // The library's own skipping lets dates touch on a narrow chart.
          afterBuildTicks(axis) {
            const room = Math.max(1, Math.floor((axis.chart.width - PIXELS.valueAxis) / PIXELS.date));
            const step = Math.ceil(axis.ticks.length / room);
            axis.ticks = axis.ticks.filter((_, at) => at % step === 0);
          },
        },
        y: {
          stacked: true,
          beginAtZero: true,
          grid: { color: "#8883" },
          ticks: { color: ink, maxTicksLimit: 6, format: { notation: "compact", maximumSignificantDigits: 3 } },
          title: {
            color: ink,
            display: true,
            text: [...new Set(series.map(({ unit }) => unit ?? asset.symbol))].join(" and "),
          },
        },
      },
      plugins: {
        legend: { position: "bottom", labels: { color: ink, boxWidth: 10, boxHeight: 10 } },
        tooltip: {
          callbacks: {
            title: ([point]) => names[point?.dataIndex ?? 0],
            label: (point) => `${point.dataset.label}: ${exact(point.datasetIndex, point.dataIndex)}`,
          },
          external: ({ tooltip: { opacity, title, body } }) =>
            fill(spoken, opacity > 0 && [...title, ...body.flatMap(({ lines }) => lines)].join(", ")),
        },
      },
    },
  });
  followKeys(chart, dates.length);
}

function followKeys(chart: Chart, length: number): void {
  let at = length - 1;
  const point = (index?: number): void => {
    const parts = chart.getSortedVisibleDatasetMetas();
    const active = index === undefined ? [] : parts.map((part) => ({ datasetIndex: part.index, index }));
    chart.setActiveElements(active);
    chart.tooltip?.setActiveElements(active, { x: 0, y: 0 });
    chart.update();
  };
  chart.canvas.addEventListener("focus", () => chart.canvas.matches(":focus-visible") && point(at));
  chart.canvas.addEventListener("blur", () => point());
  chart.canvas.addEventListener("keydown", (event) => {
    const next = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: length - 1 }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    at = Math.min(Math.max(next, 0), length - 1);
    point(at);
  });
}
