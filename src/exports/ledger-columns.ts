// The columns that the ledger's CSV and the workbook share.
import { type Asset, BLURT, fromUnits, VESTS } from "../events/amounts.ts";
import type { WalletEvent } from "../events/event.ts";
import { dayOf, formatTime } from "../events/time.ts";
import { BALANCES, FIELDS, RATE } from "../ledger/balances.ts";
import { blockSeqOf } from "../ledger/entry.ts";
import { type Movement, movementOf } from "../ledger/movement.ts";
import { describeFiat, FIAT, type Fiat, type Prices } from "../ledger/prices.ts";
import type { ExportedEntry, Terms } from "../queries/ledger/exported.ts";
import type { SheetColumn } from "./workbook/xlsx.ts";

export type LedgerRow = ExportedEntry & Movement & { fiat: Fiat; priceDay: number };

export function rowOf({ entry, event, carriedOver }: ExportedEntry, { owned, prices, zone }: Terms): LedgerRow {
  const { effect, blurt, vests, value } = movementOf(entry, owned);
  // An opening is worth what the period before closed at.
  const priceDay = carriedOver ? zone.dayOf(entry.time - 1) : dayOf(entry.time);
  return {
    entry,
    event,
    carriedOver,
    effect,
    blurt,
    vests,
    value,
    fiat: prices?.valueOf(value, priceDay) ?? null,
    priceDay,
  };
}

export interface Column extends SheetColumn {
  cell(row: LedgerRow): string | null;
  needsEvent?: boolean;
}

/** Most balances are as in the row before. */
function repeating(name: string, asset: Pick<Asset, "decimals">, unitsOf: (row: LedgerRow) => bigint): Column {
  let [last, text] = [0n, fromUnits(0n, asset)];
  function cell(row: LedgerRow): string {
    const units = unitsOf(row);
    if (units !== last) [last, text] = [units, fromUnits(units, asset)];
    return text;
  }
  return { name, type: asset.decimals, cell };
}

function amount(name: string, asset: Asset, unitsOf: (row: LedgerRow) => bigint): Column {
  return { name, type: asset.decimals, cell: (row) => (unitsOf(row) > 0n ? fromUnits(unitsOf(row), asset) : null) };
}

function ofEvent(name: keyof WalletEvent, type: Column["type"]): Column {
  return { name, type, needsEvent: true, cell: ({ event }) => event?.[name]?.toString() ?? null };
}

// Up to `virtual_op`, in the order of the events' own CSV.
const LEDGER_COLUMNS: readonly Column[] = [
  { name: "timestamp", type: "time", cell: ({ entry }) => formatTime(entry.time) },
  { name: "account", type: "name", cell: ({ entry }) => entry.account },
  { name: "op_type", type: "name", cell: ({ entry }) => entry.kind },
  // Of some payments, only the receiver has an event.
  {
    name: "role",
    type: "name",
    needsEvent: true,
    cell: ({ entry, event }) => (event ? (event.account === entry.account ? event.role : "sender") : null),
  },
  { name: "counterparty", type: "name", cell: ({ entry }) => entry.counterparty },
  amount("amount", BLURT, ({ blurt }) => blurt.moved),
  { name: "symbol", type: "name", cell: ({ blurt }) => (blurt.moved ? BLURT.symbol : null) },
  amount("vesting_amount", VESTS, ({ vests }) => vests.moved),
  { name: "vesting_symbol", type: "name", cell: ({ vests }) => (vests.moved ? VESTS.symbol : null) },
  { name: "memo", type: "text", cell: ({ entry }) => entry.memo },
  ofEvent("author", "name"),
  ofEvent("permlink", "text"),
  ofEvent("request_id", 0),
  { name: "block_num", type: 0, cell: ({ entry }) => String(entry.number) },
  { name: "block_seq", type: 0, cell: ({ entry }) => blockSeqOf(entry)?.toString() ?? null },
  { name: "trx_id", type: "name", cell: ({ entry }) => entry.trxId },
  ofEvent("op_in_trx", 0),
  ofEvent("virtual_op", 0),
  { name: "effect", type: "name", cell: ({ effect }) => effect },
  amount("blurt_in", BLURT, ({ blurt }) => blurt.net),
  amount("blurt_out", BLURT, ({ blurt }) => -blurt.net),
  amount("vests_in", VESTS, ({ vests }) => vests.net),
  amount("vests_out", VESTS, ({ vests }) => -vests.net),
  { name: "value_blurt", type: BLURT.decimals, cell: ({ value }) => fromUnits(value, BLURT) },
  repeating("vesting_rate", RATE, ({ entry }) => entry.rate),
  ...FIELDS.map((name) => repeating(name, BALANCES[name], ({ entry }) => entry.balances[name])),
  { name: "basis", type: "name", cell: ({ entry }) => entry.basis },
];

export function ledgerColumns(prices?: Prices): readonly Column[] {
  if (!prices) return LEDGER_COLUMNS;
  return [
    ...LEDGER_COLUMNS,
    { name: "currency", type: "name", cell: () => prices.currency },
    { name: "price", type: FIAT.decimals, cell: ({ priceDay }) => prices.on(priceDay) },
    { name: "fiat_value", type: FIAT.decimals, cell: ({ fiat }) => describeFiat(fiat) },
  ];
}
