// What a tax tool is told: BLURT alone, in rows that add up to what the account is worth.
import { dayOf, formatTime } from "../events/time.ts";
import { worthOf } from "../ledger/balances.ts";
import { idOf } from "../ledger/entry.ts";
import { addFiat, type Fiat } from "../ledger/prices.ts";
import type { Terms } from "../queries/ledger/exported.ts";
import type { LedgerRow } from "./ledger-columns.ts";

// Rows wait for the gain that comes before them in the file. With so many, it is reckoned early.
const MOST_WAITING = 20_000;
const GAIN = "change in value of VESTS";

export interface TaxRow {
  id: string;
  time: number;
  type: "income" | "fee" | "transfer";
  value: bigint;
  fiat: Fiat;
  description: string;
  estimated: boolean;
}

/** A time at which the VESTS that are held are valued. */
export interface Valuation {
  /** Just before this second. */
  before: number;
  rate: bigint;
}

export interface TaxPeriod {
  merges: boolean;
  /** Absent for a filtered file, whose rows do not tell what was held. `valuations` rise, and the last is the period's end. */
  worth?: { closing: LedgerRow; valuations: Valuation[] };
}

/** Takes a ledger's rows newest first, and gives tax rows in that order. */
export class TaxRows {
  private readonly waiting = new Set<TaxRow>();
  /** By kind, for the day that is being read. */
  private readonly merged = new Map<string, { row: TaxRow; count: number }>();
  private day = Number.NaN;
  /** Whole once the valuation before it is known. */
  private gain: (TaxRow & { day: number }) | undefined;
  /** Before the rows that have been read. An entry's own balances would not do: they count witness pay that a later row lists. */
  private readonly held = { blurt: 0n, vests: 0n };

  constructor(
    private readonly period: TaxPeriod,
    private readonly terms: Terms,
  ) {
    const closing = period.worth?.closing;
    if (closing) this.held = { blurt: closing.blurt.net, vests: closing.vests.net };
  }

  add(row: LedgerRow): void {
    const { entry, effect } = row;
    const { worth } = this.period;
    const { zone } = this.terms;
    const isOpening = effect === "opening";
    const estimated = entry.basis === "estimated";
    while (worth?.valuations.length && (isOpening || entry.time < (worth.valuations.at(-1) as Valuation).before)) {
      const { before, rate } = worth.valuations.pop() as Valuation;
      const id = `${worth.closing.entry.account}-gain-before-${formatTime(before).replace(/\D/g, "")}`;
      this.value(rate, {
        id,
        time: before - 1,
        day: zone.dayOf(before - 1),
        estimated: worth.closing.entry.basis === "estimated",
      });
    }
    if (zone.dayOf(entry.time) !== this.day) this.merged.clear();
    this.day = zone.dayOf(entry.time);
    if (isOpening) this.value(entry.rate, undefined);
    if (row.value !== 0n && !row.carriedOver) this.list(row, estimated);
    if (!worth || isOpening) return;

    this.held.blurt -= row.blurt.net;
    this.held.vests -= row.vests.net;
    if (this.gain) this.gain.value -= row.value;
    const isFull = this.waiting.size >= MOST_WAITING;
    // What leaves the VESTS has been realised, and must have come in first.
    if (row.vests.net < 0n || isFull)
      this.value(entry.rate, { id: `${idOf(entry)}-gain`, time: entry.time, day: dayOf(entry.time), estimated });
  }

  /** The rows that nothing older can change any more; at the end, all. */
  take(isEnd: boolean): TaxRow[] {
    if (isEnd || this.waiting.size >= MOST_WAITING) this.merged.clear();
    const open = new Set([this.gain, ...[...this.merged.values()].map(({ row }) => row)]);
    const rows: TaxRow[] = [];
    for (const row of this.waiting) {
      if (open.has(row)) break;
      this.waiting.delete(row);
      if (row.value !== 0n) rows.push(row);
    }
    return rows;
  }

  /** Ends the newer gain here, and starts the one that leads up to here. */
  private value(rate: bigint, next: (Pick<TaxRow, "id" | "time" | "estimated"> & { day: number }) | undefined): void {
    const worth = this.held.blurt + worthOf(this.held.vests, rate);
    if (this.gain) {
      this.gain.value -= worth;
      if (this.gain.value < 0n) this.gain.type = "fee";
      this.gain.fiat = this.terms.prices?.valueOf(this.gain.value, this.gain.day) ?? null;
    }
    this.gain = next && { ...next, type: "income", value: worth, fiat: null, description: GAIN };
    if (this.gain) this.waiting.add(this.gain);
  }

  private list({ entry, effect, value, fiat }: LedgerRow, estimated: boolean): void {
    const { kind, counterparty, memo, trxId, time } = entry;
    const isIncome = effect === "earned" || (kind === "escrow_fee" && value > 0n);
    const type = isIncome ? "income" : effect === "fee" ? "fee" : "transfer";
    const id = idOf(entry);
    const known = type === "transfer" ? undefined : this.merged.get(`${type} ${kind}`);
    if (!known) {
      const description = [kind, counterparty && `@${counterparty}`, memo, trxId].filter(Boolean).join(" ");
      const row: TaxRow = { id, time, type, value, fiat, description, estimated };
      if (type !== "transfer" && this.period.merges) this.merged.set(`${type} ${kind}`, { row, count: 1 });
      this.waiting.add(row);
      return;
    }
    const { row } = known;
    // The oldest entry's id, so that two periods that share a day have different ones.
    row.id = id;
    row.value += value;
    row.fiat = addFiat(row.fiat, fiat);
    row.estimated ||= estimated;
    row.description = `${kind}, ${++known.count} in one day`;
    if (type === "fee") return;
    // A day's income stands at its first and its fees at their last, so that no running total dips below zero.
    row.time = time;
    this.waiting.delete(row);
    this.waiting.add(row);
  }
}
