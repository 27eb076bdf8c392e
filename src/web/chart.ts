import { BarController, BarElement, CategoryScale, Chart, Legend, LinearScale, Tooltip } from "chart.js";
import { element, table } from "./dom.ts";
import { quantity } from "./wording.ts";

Chart.register(BarController, BarElement, CategoryScale, LinearScale, Legend, Tooltip);

const COLORS = ["#e8681c", "#3b82f6", "#8b5cf6", "#16a36a", "#d4a017", "#db4f8e", "#14a3b8"];

export interface Series {
  label: string;
  /** Exact decimals, one for each date. Floats only size the bars. */
  values: string[];
}

/** Stacked bars with their values on hover, and the same figures in a table for the keyboard. */
export function chart(caption: string, unit: string, dates: string[], series: Series[]): HTMLElement {
  for (const drawn of Object.values(Chart.instances)) if (!drawn.canvas.isConnected) drawn.destroy();
  const canvas = element("canvas", { role: "img", "aria-label": caption });
  const exact = (part: number, at: number): string => quantity(series[part]?.values[at] ?? "", unit);
  const figure = element(
    "figure",
    {},
    element("figcaption", {}, caption),
    element("div", { class: "plot" }, canvas),
    element(
      "details",
      {},
      element("summary", {}, "The chart as a table"),
      table(
        ["From", ...series.map(({ label }) => label)],
        dates.map((date, at) => [date, ...series.map((_, part) => exact(part, at))]),
      ),
    ),
  );
  Chart.defaults.color = getComputedStyle(document.body).color;
  new Chart(canvas as HTMLCanvasElement, {
    type: "bar",
    data: {
      labels: dates,
      datasets: series.map(({ label, values }, part) => ({
        label,
        data: values.map(Number),
        backgroundColor: COLORS[part],
        maxBarThickness: 56,
      })),
    },
    options: {
      animation: false,
      maintainAspectRatio: false,
      locale: "en",
      interaction: { mode: "index", intersect: false },
      scales: {
        x: { stacked: true, grid: { display: false }, ticks: { maxRotation: 0, autoSkipPadding: 16 } },
        y: { stacked: true, grid: { color: "#8883" }, title: { display: true, text: unit } },
      },
      plugins: {
        legend: { position: "bottom", labels: { boxWidth: 12 } },
        tooltip: {
          callbacks: { label: (bar) => `${bar.dataset.label}: ${exact(bar.datasetIndex, bar.dataIndex)}` },
        },
      },
    },
  });
  return figure;
}
