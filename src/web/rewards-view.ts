import type { Params, Totals, WalletHistoryClient } from "../client/index.ts";
import { chart, EARNINGS } from "./chart.ts";
import { byId, element, note, problem } from "./dom.ts";
import { isZero, quantity } from "./wording.ts";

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
  } catch (error) {
    if (!superseded.aborted)
      body.replaceChildren(...problem(error, () => showRewards(client, params, interval, superseded)));
  }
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
