// Stands in for the income where there is no ledger: what the events say was earned.
import { type Interval, startOfInterval } from "../contract/series.ts";
import { type Asset, BLURT, fromUnits, toUnits, VESTS } from "../events/amounts.ts";
import { formatTime, secondsOf } from "../events/time.ts";
import { INCOME_KINDS } from "../ledger/entry.ts";
import { addChart } from "./chart.ts";
import { byId, element, fill, note, problem } from "./dom.ts";
import { amountLine } from "./income-view.ts";
import { client, v2 } from "./indexer.ts";
import type { Query } from "./search.ts";
import { INCOME_LABELS, type IncomeKind, quantity, readableTime } from "./wording.ts";
import { power, sumOf } from "./worth.ts";

const SUMMED_TYPES = ["author_reward", "curation_reward", "comment_benefactor_reward"] as const;
// The API has no sums of these, so the page adds up their events.
const LISTED_TYPES = ["proposal_pay", "interest"] as const;
const MOST_LISTED = 10_000;

interface Earning {
  start: string;
  kind: IncomeKind;
  BLURT: bigint;
  VESTS: bigint;
}

export async function showRewards(query: Query, interval: Interval, superseded: AbortSignal): Promise<void> {
  const body = byId("income-body");
  fill(body, note("Loading…"));
  try {
    const [summed, listed] = await Promise.all([readSummed(query, interval), readListed(query, interval, superseded)]);
    if (superseded.aborted) return;
    const earnings = [...summed, ...(listed ?? [])].filter((earning) => earning.BLURT + earning.VESTS > 0n);
    const leftOut = !listed && note("Proposal pay is left out: choose a shorter period to include it.");
    if (earnings.length === 0) return fill(body, leftOut || note("No rewards or proposal pay in this period."));
    const starts = [...new Set(earnings.map(({ start }) => start))].sort();
    const sum = ({ symbol }: Asset, kind?: IncomeKind, start?: string): bigint =>
      sumOf(
        earnings
          .filter((one) => one.kind === (kind ?? one.kind) && one.start === (start ?? one.start))
          .map((one) => one[symbol]),
      );
    const assetsOf = (kind?: IncomeKind): Asset[] => [BLURT, VESTS].filter((asset) => sum(asset, kind) > 0n);
    const figures = (kind?: IncomeKind): string[] =>
      assetsOf(kind).map((asset) => quantity(fromUnits(sum(asset, kind), asset), asset.symbol));
    const kinds = INCOME_KINDS.filter((kind) => assetsOf(kind).length > 0);
    const lines = kinds.map((kind) => amountLine(INCOME_LABELS[kind], figures(kind)));
    const totals = element(
      "div",
      {},
      element("dl", { class: "amounts" }, ...lines, amountLine("All of these", figures(), "sum")),
      leftOut,
    );
    const charts = element("div");
    fill(body, totals, charts);
    for (const asset of assetsOf()) {
      const series = kinds
        .filter((kind) => sum(asset, kind) > 0n)
        .map((kind) => ({ label: INCOME_LABELS[kind], values: starts.map((start) => sum(asset, kind, start)) }));
      addChart(charts, { type: "bar", caption: `${asset.symbol} earned by ${interval}`, asset, starts, series });
    }
    if (sum(VESTS) > 0n) totals.append(await describeWorth(sum(VESTS)));
  } catch (error) {
    if (!superseded.aborted) fill(body, element("div", {}, ...problem(error)));
  }
}

function earning(
  start: string,
  kind: IncomeKind,
  paid: { amount?: string | null; vesting_amount: string | null },
): Earning {
  return { start, kind, BLURT: toUnits(paid.amount ?? null), VESTS: toUnits(paid.vesting_amount) };
}

async function readSummed({ account, from, to }: Query, interval: Interval): Promise<Earning[]> {
  const { series } = await client.getRewardSeries({ account, from, to, interval });
  return series.flatMap(({ start, totals }) => SUMMED_TYPES.map((type) => earning(start, type, totals[type])));
}

/** Undefined if there are too many. */
async function readListed({ account, from, to }: Query, interval: Interval, superseded: AbortSignal) {
  const earnings: Earning[] = [];
  for await (const event of client.history({ account, from, to, op_types: LISTED_TYPES })) {
    if (superseded.aborted || earnings.length === MOST_LISTED) return undefined;
    const start = formatTime(startOfInterval(secondsOf(event.timestamp), interval));
    earnings.push(earning(start, event.op_type as IncomeKind, event));
  }
  return earnings;
}

/** The rate moves, so a converted figure says which rate it used, and of when. It comes from a node, if there is one. */
function describeWorth(vests: bigint): Promise<HTMLElement | string> {
  return v2
    .get<{ blurtPerVests: string; time: string }>("token/vesting-rate")
    .then(({ blurtPerVests: rate, time }) =>
      note(
        `The VESTS come to ${power(fromUnits(vests, VESTS), rate)} at ${rate} BLURT each, the rate of ${readableTime(time)}.`,
      ),
    )
    .catch(() => "");
}
