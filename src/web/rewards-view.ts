import type { Params, SeriesPoint, Totals, WalletHistoryClient } from "../client/index.ts";
import { BLURT, fromUnits, toUnits, VESTS } from "../events/amounts.ts";
import { chart } from "./chart.ts";
import { byId, card, element, note, problem } from "./dom.ts";
import { patientFetch } from "./patient-fetch.ts";
import { partsOf } from "./period.ts";
import { quantity, readableTime } from "./wording.ts";

const EARNINGS = { author_reward: "Author", curation_reward: "Curation", comment_benefactor_reward: "Beneficiary" };
const TYPES = Object.keys(EARNINGS) as (keyof typeof EARNINGS)[];
const LABELS: Record<keyof Totals, string> = { ...EARNINGS, claim_reward_balance: "Claimed, not new income" };

/** Stands in for the income where there is no ledger. */
export async function showRewards(
  client: WalletHistoryClient,
  params: Params,
  interval: string,
  superseded: AbortSignal,
): Promise<void> {
  const body = byId("rewards-body");
  body.replaceChildren(note("Loading…"));
  try {
    const points: SeriesPoint[] = [];
    for (const part of partsOf(params))
      points.push(...(await client.getRewardSeries({ account: params.account, ...part, interval })).series);
    if (superseded.aborted) return;
    if (points.length === 0) return body.replaceChildren(note("No rewards in this period for posts or votes."));
    const dates = [...new Set(points.map(({ start }) => start.slice(0, 10)))];
    const groups = dates.map((date) => points.filter(({ start }) => start.startsWith(date)));
    const series = TYPES.map((type) => ({
      label: EARNINGS[type],
      values: groups.map((group) => fromUnits(vestsIn(group, type), VESTS)),
    }));
    const cards = (Object.keys(LABELS) as (keyof Totals)[]).map((type) => totalCard(type, points));
    body.replaceChildren(element("dl", {}, ...cards), chart(`VESTS earned by ${interval}`, "VESTS", dates, series));
    const vests = TYPES.reduce((sum, type) => sum + vestsIn(points, type), 0n);
    const worth = await describeWorth(vests).catch(() => undefined);
    if (worth && !superseded.aborted) body.firstChild?.after(note(worth));
  } catch (error) {
    if (!superseded.aborted) body.replaceChildren(...problem(error));
  }
}

/** The rate moves, so a converted figure says which rate it used, and of when. */
async function describeWorth(vests: bigint): Promise<string | undefined> {
  const { blurtPerVests, time } = await (await patientFetch("v2/token/vesting-rate")).json();
  if (!blurtPerVests) return undefined;
  const scale = 10n ** BigInt(blurtPerVests.split(".")[1].length + VESTS.decimals - BLURT.decimals);
  const power = quantity(fromUnits((vests * toUnits(blurtPerVests)) / scale, BLURT), "Blurt Power");
  return `The VESTS earned come to ${power} at ${blurtPerVests} BLURT each, the rate of ${readableTime(time)}.`;
}

function vestsIn(points: SeriesPoint[], type: keyof Totals): bigint {
  return points.reduce((sum, { totals }) => sum + toUnits(totals[type].vesting_amount), 0n);
}

function totalCard(type: keyof Totals, points: SeriesPoint[]): HTMLElement {
  const totals = points.map((point) => point.totals[type]);
  const count = totals.reduce((sum, total) => sum + total.count, 0);
  const liquid = totals.reduce((sum, total) => sum + ("amount" in total ? toUnits(total.amount) : 0n), 0n);
  return card(
    `${LABELS[type]} (${count.toLocaleString("en")})`,
    quantity(fromUnits(vestsIn(points, type), VESTS), "VESTS"),
    liquid !== 0n && quantity(fromUnits(liquid, BLURT), "BLURT"),
  );
}
