import type { Params, Totals, WalletHistoryClient } from "../client/index.ts";
import { BLURT, fromUnits, toUnits, VESTS } from "../events/amounts.ts";
import { chart, EARNINGS } from "./chart.ts";
import { byId, element, note, problem } from "./dom.ts";
import { patientFetch } from "./patient-fetch.ts";
import { isZero, quantity, readableTime } from "./wording.ts";

const LABELS: Record<keyof Totals, string> = { ...EARNINGS, claim_reward_balance: "Claimed, not new income" };

export async function showRewards(
  client: WalletHistoryClient,
  params: Params,
  interval: string,
  superseded: AbortSignal,
): Promise<void> {
  const body = byId("rewards-body");
  body.replaceChildren(note("Loading…"));
  try {
    const [{ totals }, series] = await Promise.all([
      client.getRewardTotals(params),
      client.getRewardSeries({ ...params, interval }),
    ]);
    if (superseded.aborted) return;
    if (series.series.length === 0) return body.replaceChildren(note("No rewards in this period."));
    const cards = (Object.keys(LABELS) as (keyof Totals)[]).map((type) => card(type, totals[type]));
    body.replaceChildren(element("dl", {}, ...cards), chart(series.series, series.interval));
    const worth = await describeWorth(totals).catch(() => undefined);
    if (worth && !superseded.aborted) body.firstChild?.after(note(worth));
  } catch (error) {
    if (!superseded.aborted)
      body.replaceChildren(...problem(error, () => showRewards(client, params, interval, superseded)));
  }
}

/** The rate moves, so a converted figure says which rate it used, and of when. */
async function describeWorth(totals: Totals): Promise<string | undefined> {
  const { blurtPerVests, time } = await (await patientFetch("v2/token/vesting-rate")).json();
  if (!blurtPerVests) return undefined;
  const types = Object.keys(EARNINGS) as (keyof Totals)[];
  const vests = types.reduce((sum, type) => sum + toUnits(totals[type].vesting_amount), 0n);
  const scale = 10n ** BigInt(blurtPerVests.split(".")[1].length + VESTS.decimals - BLURT.decimals);
  const power = quantity(fromUnits((vests * toUnits(blurtPerVests)) / scale, BLURT), "Blurt Power");
  return `The VESTS earned come to ${power} at ${blurtPerVests} BLURT each, the rate of ${readableTime(time)}.`;
}

function card(type: keyof Totals, total: Totals[keyof Totals]): HTMLElement {
  return element(
    "div",
    { class: type },
    element("dt", {}, `${LABELS[type]} (${total.count.toLocaleString("en")})`),
    element("dd", {}, quantity(total.vesting_amount, "VESTS")),
    "amount" in total && !isZero(total.amount) && element("dd", {}, quantity(total.amount, "BLURT")),
  );
}
