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
import { element, estimateMark, fill, table } from "./dom.ts";
import { quantity } from "./wording.ts";

Chart.register(BarController, BarElement, LineController, LineElement, PointElement, Filler);
Chart.register(CategoryScale, LinearScale, Legend, Tooltip);

const COLORS = ["#e8681c", "#3b82f6", "#8b5cf6", "#16a36a", "#d4a017", "#db4f8e", "#14a3b8"];
const FEW_POINTS = 20;
const PIXELS = { date: 105, valueAxis: 60 };

export interface Plot {
  type: "bar" | "line";
  caption: string;
  isEstimated?: boolean;
  asset: Asset;
  /** A time for each interval, and what those times are. */
  times: string[];
  heading: string;
  /** Exact units, one for each interval. Floats only size the shapes. */
  series: { label: string; values: bigint[]; unit?: string }[];
}

/** Adds a stacked chart to `parent`. Its values show on hover, under the arrow keys, and in a table. */
export function addChart(
  parent: HTMLElement,
  { type, caption, isEstimated = false, asset, times, heading, series }: Plot,
): void {
  for (const drawn of Object.values(Chart.instances)) if (!drawn.canvas.isConnected) drawn.destroy();
  const dates = times.map((time) => time.slice(0, 10));
  const exact = (part: number, at: number): string =>
    quantity(fromUnits(series[part]?.values[at] ?? 0n, asset), series[part]?.unit ?? asset.symbol);
  const label = `${caption}. The arrow keys read its values.`;
  const canvas = element("canvas", { role: "img", tabindex: 0, "aria-label": label }) as HTMLCanvasElement;
  const spoken = element("output", { class: "spoken" });
  const figures = table(
    [heading, ...series.map(({ label }) => label)],
    dates.map((date, at) => [date, ...series.map((_, part) => exact(part, at))]),
  );
  parent.append(
    element(
      "figure",
      {},
      element("figcaption", { class: "note" }, `${caption} `, estimateMark(isEstimated)),
      element("div", { class: "plot" }, canvas),
      spoken,
      element(
        "details",
        { class: "note" },
        element("summary", {}, "As a table"),
        element("div", { class: "scroll", tabindex: 0 }, figures),
      ),
    ),
  );
  const { color, fontFamily } = getComputedStyle(canvas);
  Chart.defaults.color = color;
  Chart.defaults.font.family = fontFamily;
  const chart = new Chart(canvas, {
    type,
    data: {
      labels: dates,
      datasets: series.map(({ label, values }, part) => ({
        label,
        data: values.map((units) => Number(fromUnits(units, asset))),
        borderColor: COLORS[part],
        backgroundColor: `${COLORS[part]}${type === "line" ? "44" : ""}`,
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
          ticks: { maxRotation: 0, autoSkip: false },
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
          ticks: { maxTicksLimit: 6, format: { notation: "compact", maximumSignificantDigits: 3 } },
          title: { display: true, text: [...new Set(series.map(({ unit }) => unit ?? asset.symbol))].join(" and ") },
        },
      },
      plugins: {
        legend: { position: "bottom", labels: { boxWidth: 10, boxHeight: 10 } },
        tooltip: {
          callbacks: { label: (point) => `${point.dataset.label}: ${exact(point.datasetIndex, point.dataIndex)}` },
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
