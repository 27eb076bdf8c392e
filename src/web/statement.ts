// From the period's opening balance to its closing balance, in the words of the workbook's summary.
import type { AccountBalances, BalanceSeries, LedgerEntry } from "../contract/ledger.ts";
import { CLOSING_LABEL, GAIN_LABEL, INCOME_LABELS, MOVEMENT_LABELS, PRICE_CHANGE_LABEL } from "../contract/wording.ts";
import { toUnits } from "../events/amounts.ts";
import { dayOf, describeDays, secondsOf } from "../events/time.ts";
import { ENTRY_KINDS } from "../ledger/entry.ts";
import { describeFiat, Prices } from "../ledger/prices.ts";
import { readableDate, readableTime } from "./clock.ts";
import { byId, element, fill } from "./dom.ts";
import { amountLine } from "./income-parts.ts";
import { client } from "./indexer.ts";
import type { Reach } from "./period.ts";
import type { Query } from "./search.ts";
import { type IncomeKind, money } from "./wording.ts";
import { blurt, sumOf, sumOfFiat, valueIn } from "./worth.ts";

/** The API has no sums of what came in and went out, so the page adds up the entries, if they are few enough. */
const MOST_ENTRIES = 1000;
const MOVING_KINDS = ENTRY_KINDS.filter((kind) => !kind.includes("reward"));
const MOVES = ["moved_in", "moved_out"] as const;

interface Opening extends AccountBalances {
  time: number;
}

interface Figures {
  query: Query;
  opening: Opening;
  series: BalanceSeries;
  kinds: IncomeKind[];
  /** The period's last second. */
  last: number;
}

export async function readOpening({ accounts, timezone, currency, from }: Query, { first }: Reach): Promise<Opening> {
  const isAtGenesis = !from || secondsOf(from) <= first;
  const balances = await client.getBalances({
    accounts,
    timezone,
    currency,
    ...(isAtGenesis ? { block: 0 } : { at: from }),
  });
  return { ...balances, time: secondsOf(from ?? balances.timestamp) };
}

export function statementOf({ query, opening, series, kinds, last }: Figures, superseded: AbortSignal): HTMLElement {
  const { currency } = query;
  const points = series.series;
  const closing = points.at(-1) ?? opening;
  const line = (label: string, value: bigint, fiat: string | null | undefined, kind = ""): HTMLElement =>
    amountLine(
      label,
      [
        blurt(value).replace("-", "−"),
        Boolean(currency) && (fiat === undefined ? " " : money(fiat, currency as string)),
      ],
      kind,
    );
  const incomeOf = (some: IncomeKind[]): [bigint, string | null] => {
    const paid = points.flatMap(({ income }) => some.flatMap((kind) => income[kind] ?? []));
    return [sumOf(paid.map(({ value }) => toUnits(value))), sumOfFiat(paid.map(({ fiat_value }) => fiat_value))];
  };
  const fees = -sumOf(points.map((point) => toUnits(point.fees)));
  const [opened, closed] = [opening, closing].map(({ balances, vesting_rate }) => valueIn(balances, vesting_rate)) as [
    bigint,
    bigint,
  ];
  const feesInFiat = sumOfFiat(
    points.map(({ fees_fiat_value }) => fees_fiat_value),
    -1n,
  );
  const rest = closed - opened - incomeOf(kinds)[0] - fees;
  const restLine = line("Transfers, and gain on Blurt Power", rest, undefined);
  const list = element(
    "dl",
    { class: "amounts", "aria-busy": "true" },
    line(MOVEMENT_LABELS.opening, opened, opening.fiat_value, "sum"),
    ...kinds.map((kind) => line(INCOME_LABELS[kind], ...incomeOf([kind]))),
    line(MOVEMENT_LABELS.fee, fees, feesInFiat),
    restLine,
    line(CLOSING_LABEL, closed, closing.fiat_value, "sum"),
  );
  const unpriced = new Set(series.days_without_price);
  if (opening.fiat_value === null)
    unpriced.add(readableDate(opening.block_num > 0 ? opening.time - 1 : secondsOf(opening.timestamp)));
  const prices = element("div");
  const nameDays = (): void => {
    const days = describeDays([...unpriced].map((day) => dayOf(secondsOf(`${day}T00:00:00`))));
    fill(
      prices,
      days && element("p", { class: "note warning unpriced" }, `Days without a price in ${currency}: ${days}.`),
    );
  };
  nameDays();

  void readMoves(query, superseded).then((moves) => {
    list.ariaBusy = null;
    if (!moves) return;
    const worthOf = (some: LedgerEntry[]): bigint =>
      sumOf(some.map(({ changes, vesting_rate }) => valueIn(changes, vesting_rate)));
    const lines = MOVES.map((effect) => {
      const some = moves.filter((entry) => entry.effect === effect);
      return line(MOVEMENT_LABELS[effect], worthOf(some), sumOfFiat(some.map(({ fiat_value }) => fiat_value)));
    });
    const gain = rest - worthOf(moves);
    const gainInFiat = describeFiat(
      new Prices("", new Map(closing.price ? [[0, closing.price]] : [])).valueOf(gain, 0),
    );
    const counted = sumOfFiat(
      [opening.fiat_value, incomeOf(kinds)[1], feesInFiat, gainInFiat, ...moves.map(({ fiat_value }) => fiat_value)],
      -1n,
    );
    if (currency)
      lines.push(amountLine(PRICE_CHANGE_LABEL, [money(sumOfFiat([closing.fiat_value, counted]), currency)]));
    lines.splice(MOVES.length, 0, line(GAIN_LABEL, gain, gainInFiat));
    restLine.replaceWith(...lines);
    for (const { fiat_value, timestamp } of moves) if (fiat_value === null) unpriced.add(timestamp.slice(0, 10));
    nameDays();
  });
  fill(byId("income-period"), `${readableTime(opening.time)} to ${readableTime(last)}`);
  return element("div", {}, list, prices);
}

/** Undefined if they cannot all be read. The statement then has one line for them and the gain. */
async function readMoves({ accounts, currency, from, to }: Query, superseded: AbortSignal) {
  const moves: LedgerEntry[] = [];
  let read = 0;
  try {
    for await (const entry of client.ledger({ accounts, currency, from, to, kinds: MOVING_KINDS })) {
      if (superseded.aborted || ++read > MOST_ENTRIES) return undefined;
      if (MOVES.some((effect) => effect === entry.effect)) moves.push(entry);
    }
    return moves;
  } catch {
    return undefined;
  }
}
