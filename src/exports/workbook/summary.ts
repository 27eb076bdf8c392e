import {
  CLOSING_LABEL,
  GAIN_LABEL,
  INCOME_LABELS,
  MOVEMENT_LABELS,
  PRICE_CHANGE_LABEL,
} from "../../contract/wording.ts";
import { BLURT, fromUnits, VESTS } from "../../events/amounts.ts";
import { describeDays } from "../../events/time.ts";
import { addFiat, describeFiat, FIAT, type Fiat } from "../../ledger/prices.ts";
import type { LedgerExport } from "../../queries/ledger/export.ts";
import { type LedgerRow, rowOf } from "../ledger-columns.ts";
import type { SheetColumn, XlsxWriter } from "./xlsx.ts";

const { fee, moved_in, moved_out, moved_within } = MOVEMENT_LABELS;
const ITEMS = [...Object.values(INCOME_LABELS), fee, moved_in, moved_out, moved_within];

type Total = { blurt: bigint; vests: bigint; value: bigint; fiat: Fiat; basis: string };

/** The workbook's last sheet. In each column, the rows above the closing balance add up to it. */
export class Summary {
  private readonly totals = new Map<string, Total>();
  private readonly unpriced = new Set<number>();

  constructor(private readonly ledger: LedgerExport) {}

  add(row: LedgerRow): void {
    const { effect, entry, fiat, priceDay } = row;
    if (fiat === null) this.unpriced.add(priceDay);
    if (effect === "opening" || effect === "announced") return;
    const item =
      effect === "earned" ? INCOME_LABELS[entry.kind as keyof typeof INCOME_LABELS] : MOVEMENT_LABELS[effect];
    this.totals.set(item, plus(totalOf(row), this.totals.get(item)));
  }

  writeTo(file: XlsxWriter): void {
    const { start, isFiltered } = this.ledger;
    const { zone, prices, period } = start;
    const columns: SheetColumn[] = [
      { name: "item", type: "name" },
      { name: `time (${zone.name})`, type: "time" },
      { name: "BLURT", type: BLURT.decimals },
      { name: "VESTS", type: VESTS.decimals },
      { name: "value in BLURT", type: BLURT.decimals },
      { name: "basis", type: "name" },
      ...(prices ? [{ name: `value in ${prices.currency}`, type: FIAT.decimals }] : []),
    ];
    const add = (
      item: string,
      { blurt, vests, value, basis, fiat }: Total,
      time?: number,
      notes: string[] = [],
    ): void =>
      file.addRow([
        item,
        time === undefined ? null : zone.format(time),
        fromUnits(blurt, BLURT),
        fromUnits(vests, VESTS),
        fromUnits(value, BLURT),
        basis,
        ...(prices ? [describeFiat(fiat)] : []),
        ...notes,
      ]);
    const lastDay = zone.dayOf(period.to - 1);
    const atClose = (total: Total): Total => ({ ...total, fiat: prices?.valueOf(total.value, lastDay) ?? null });
    const openingRow = rowOf(start.opening, start);
    const [opening, closing] = [totalOf(openingRow), atClose(totalOf(rowOf(start.closing, start)))];
    const openedAt = start.opening.entry.time;
    if (opening.fiat === null) this.unpriced.add(openingRow.priceDay);
    if (closing.fiat === null) this.unpriced.add(lastDay);

    const { about } = this;
    file.addSheet("Summary", [...columns, ...Object.keys(about).map((name) => ({ name, type: "name" as const }))]);
    add(MOVEMENT_LABELS.opening, opening, openedAt, Object.values(about));
    for (const item of ITEMS) if (this.totals.has(item)) add(item, this.totals.get(item) as Total);
    const rest = plus(
      closing,
      [...this.totals.values()].reduce((sum, total) => plus(sum, total), opening),
      -1n,
    );
    const gain = atClose(isFiltered ? rest : { ...rest, blurt: 0n, vests: 0n });
    add(isFiltered ? `${GAIN_LABEL}, and rows filtered out` : GAIN_LABEL, gain);
    if (prices)
      add(PRICE_CHANGE_LABEL, {
        ...gain,
        blurt: 0n,
        vests: 0n,
        value: 0n,
        fiat: addFiat(rest.fiat, gain.fiat, -1n),
      });
    add(CLOSING_LABEL, closing, period.to - 1);
  }

  /** In columns of their own, beside the first row. */
  private get about(): Record<string, string> {
    const { zone, prices, period, accounts, opening } = this.ledger.start;
    const readable = (time: number): string => zone.format(time).replace("T", " ");
    return {
      accounts: accounts.join(", "),
      period: `${readable(opening.entry.time)} to ${readable(period.to - 1)}`,
      "time zone": zone.name,
      currency: prices ? `${prices.currency}${prices.madeUp ? ", at made-up prices" : ""}` : "none",
      ...(prices && { "days without a price": describeDays([...this.unpriced]) || "none" }),
    };
  }
}

function totalOf({ blurt, vests, value, fiat, entry }: LedgerRow): Total {
  return { blurt: blurt.net, vests: vests.net, value, fiat, basis: entry.basis };
}

function plus(total: Total, other: Total | undefined, times = 1n): Total {
  if (!other) return total;
  return {
    blurt: total.blurt + times * other.blurt,
    vests: total.vests + times * other.vests,
    value: total.value + times * other.value,
    fiat: addFiat(total.fiat, other.fiat, times),
    basis: other.basis === "estimated" ? other.basis : total.basis,
  };
}
