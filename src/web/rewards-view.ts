// Stands in for the income where there is no ledger: what the events say was earned.
import { type Interval, startOfInterval } from "../contract/series.ts";
import { type Asset, BLURT, fromUnits, toUnits, VESTS } from "../events/amounts.ts";
import { formatTime, secondsOf } from "../events/time.ts";
import { Zone } from "../events/zone.ts";
import { INCOME_KINDS } from "../ledger/entry.ts";
import { readableTime, shownZone } from "./clock.ts";
import { element, fill, note } from "./dom.ts";
import { isTreasuryPayingItself } from "./event-sentences.ts";
import { addIncomeChart, amountLine, loadIncome } from "./income-parts.ts";
import { client, v2 } from "./indexer.ts";
import { lastSecondOf, type Reach, spansOf, startsOfIntervals } from "./period.ts";
import type { Query } from "./search.ts";
import { INCOME_LABELS, type IncomeKind, quantity } from "./wording.ts";
import { blurt, power, sumOf } from "./worth.ts";

const SUMMED_TYPES = ["author_reward", "curation_reward", "comment_benefactor_reward"] as const;
// The API has no sums of these, so the page adds up their events.
const LISTED_TYPES = ["proposal_pay", "interest"] as const;
const MOST_LISTED = 10_000;
const LEFT_OUT = "Proposal pay is left out: choose a shorter period to include it.";
const MAY_BE_UNPAID =
  "Author rewards may include BLURT that the chain reported under hardfork 6 and never paid. This server cannot tell how much.";

interface Earning {
  start: string;
  kind: IncomeKind;
  BLURT: bigint;
  VESTS: bigint;
}

export function showRewards(query: Query, reach: Reach, interval: Interval, superseded: AbortSignal): Promise<void> {
  const read = () => Promise.all([readSummed(query, interval), readListed(query, interval, superseded)]);
  const show = async ([summed, listed]: Awaited<ReturnType<typeof read>>, body: HTMLElement): Promise<void> => {
    const earnings = [...summed.earnings, ...(listed ?? [])].filter((earning) => earning.BLURT + earning.VESTS > 0n);
    const caveats = [summed.caveat, !listed && LEFT_OUT].map((text) => text && note(text));
    if (earnings.length === 0)
      return fill(body, element("div", {}, listed && note("No rewards or proposal pay in this period."), ...caveats));
    const byStart = Map.groupBy(earnings, ({ start }) => start);
    const first = Math.max(reach.first, secondsOf(query.from ?? ([...byStart.keys()].sort()[0] as string)));
    const times = startsOfIntervals(first, lastSecondOf(query, reach), interval);
    // Without a ledger, the API cuts its intervals in UTC.
    const spans = spansOf(times.map(secondsOf), query.from, lastSecondOf(query, reach), interval, Zone.UTC);
    const cut = shownZone() === Zone.UTC ? interval : `UTC ${interval}`;
    const sum = ({ symbol }: Asset, kind?: IncomeKind, among = earnings): bigint =>
      sumOf(among.filter((one) => one.kind === (kind ?? one.kind)).map((one) => one[symbol]));
    const assetsOf = (kind?: IncomeKind): Asset[] => [BLURT, VESTS].filter((asset) => sum(asset, kind) > 0n);
    const figures = (kind?: IncomeKind): string[] =>
      assetsOf(kind).map((asset) => quantity(fromUnits(sum(asset, kind), asset), asset.symbol));
    const kinds = INCOME_KINDS.filter((kind) => assetsOf(kind).length > 0);
    const totals = element(
      "div",
      {},
      element(
        "dl",
        { class: "amounts" },
        ...kinds.map((kind) => amountLine(INCOME_LABELS[kind], figures(kind))),
        amountLine("All of these", figures(), "sum"),
      ),
      ...caveats,
    );
    const charts = element("div");
    fill(body, totals, charts);
    for (const asset of assetsOf())
      addIncomeChart(
        charts,
        { caption: `${asset.symbol} earned by ${cut}`, asset, spans },
        kinds.filter((kind) => sum(asset, kind) > 0n),
        (kind) => times.map((start) => sum(asset, kind, byStart.get(start) ?? [])),
      );
    if (sum(VESTS) > 0n) totals.append(await describeWorth(sum(VESTS)));
  };
  return loadIncome(read, show, superseded);
}

function earning(
  start: string,
  kind: IncomeKind,
  paid: { amount?: string | null; vesting_amount: string | null; uncredited_amount?: string | null },
): Earning {
  const credited = toUnits(paid.amount ?? null) - toUnits(paid.uncredited_amount ?? null);
  return { start, kind, BLURT: credited, VESTS: toUnits(paid.vesting_amount) };
}

async function readSummed({ accounts: [account = ""], from, to }: Query, interval: Interval) {
  const { series } = await client.getRewardSeries({ account, from, to, interval });
  const earnings = series.flatMap(({ start, totals }) =>
    SUMMED_TYPES.map((type) => earning(start, type, totals[type])),
  );
  const unpaid = series.map(({ totals }) => totals.author_reward.uncredited_amount);
  const known = sumOf(unpaid.map((amount) => toUnits(amount)));
  const subtracted = `Not counted: ${blurt(known)} of author rewards that the chain reported under hardfork 6 and never paid.`;
  return { earnings, caveat: unpaid.includes(null) ? MAY_BE_UNPAID : known > 0n && subtracted };
}

/** Undefined if there are too many. */
async function readListed({ accounts: [account = ""], from, to }: Query, interval: Interval, superseded: AbortSignal) {
  const earnings: Earning[] = [];
  let read = 0;
  for await (const event of client.history({ account, from, to, op_types: LISTED_TYPES })) {
    if (superseded.aborted || read++ === MOST_LISTED) return undefined;
    if (isTreasuryPayingItself(event)) continue;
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
