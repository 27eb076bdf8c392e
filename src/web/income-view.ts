import type { Params, WalletHistoryClient } from "../client/index.ts";
import type { BalancePoint } from "../contract/ledger.ts";
import { BLURT, fromUnits, toUnits } from "../events/amounts.ts";
import { BALANCES, OWNED_FIELDS } from "../ledger/balances.ts";
import { INCOME_KINDS } from "../ledger/entry.ts";
import { chart, type Series } from "./chart.ts";
import { byId, card, element, note, problem } from "./dom.ts";
import { blurt, valueIn } from "./holdings-view.ts";
import { partsOf } from "./period.ts";
import { basisNote, KIND_LABELS, quantity } from "./wording.ts";

const sumOf = (points: BalancePoint[], pick: (point: BalancePoint) => string | undefined): bigint =>
  points.reduce((sum, point) => sum + toUnits(pick(point) ?? null), 0n);

/** The balance over time, and the income and fees of the period. */
export async function showIncome(
  client: WalletHistoryClient,
  params: Params,
  interval: string,
  superseded: AbortSignal,
): Promise<void> {
  const [balance, income] = [byId("balance-body"), byId("income-body")];
  for (const body of [balance, income]) body.replaceChildren(note("Loading…"));
  try {
    const points: BalancePoint[] = [];
    for (const part of partsOf(params))
      points.push(...(await client.getBalanceSeries({ account: params.account, ...part, interval })).series);
    if (superseded.aborted) return;
    // An interval comes twice where two parts of the period meet in it.
    const dates = [...new Set(points.map(({ start }) => start.slice(0, 10)))];
    const groups = dates.map((date) => points.filter(({ start }) => start.startsWith(date)));
    const series = (label: string, pick: (group: BalancePoint[]) => bigint): Series => ({
      label,
      values: groups.map((group) => fromUnits(pick(group), BLURT)),
    });
    const closing = (inBlurt: boolean) => (group: BalancePoint[]) => {
      const { balances, vesting_rate } = group.at(-1) as BalancePoint;
      return valueIn(
        balances,
        vesting_rate,
        OWNED_FIELDS.filter((field) => (BALANCES[field] === BLURT) === inBlurt),
      );
    };
    const basis = basisNote(points.some((point) => point.basis === "estimated") ? "estimated" : "exact");
    balance.replaceChildren(
      points.length === 0
        ? note("The ledger has nothing for this period.")
        : chart(`Owned at the end of each ${interval}${basis}`, "BLURT", dates, [
            series("BLURT", closing(true)),
            series("Blurt Power", closing(false)),
          ]),
    );
    const kinds = INCOME_KINDS.filter((kind) => points.some((point) => point.income[kind]));
    const worth = (kind: (typeof kinds)[number]) => (group: BalancePoint[]) =>
      sumOf(group, (point) => point.income[kind]?.value);
    const cards = kinds.map((kind) => {
      const liquid = sumOf(points, (point) => point.income[kind]?.amount);
      const vested = worth(kind)(points) - liquid;
      return card(
        KIND_LABELS[kind],
        liquid !== 0n && blurt(liquid),
        vested !== 0n && quantity(fromUnits(vested, BLURT), "BP"),
      );
    });
    income.replaceChildren(
      element(
        "dl",
        {},
        card(`All income${basis}`, blurt(kinds.reduce((sum, kind) => sum + worth(kind)(points), 0n))),
        ...cards,
        card(`Fees${basis}`, blurt(sumOf(points, (point) => point.fees))),
      ),
      kinds.length === 0
        ? note("No income in this period.")
        : chart(
            `Income by ${interval}, with Blurt Power at its worth when paid${basis}`,
            "BLURT",
            dates,
            kinds.map((kind) => series(KIND_LABELS[kind], worth(kind))),
          ),
    );
  } catch (error) {
    if (superseded.aborted) return;
    balance.replaceChildren(...problem(error));
    income.replaceChildren(note("Not available."));
  }
}
