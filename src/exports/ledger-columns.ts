// The columns that the ledger's CSV and the workbook share.
import { type Asset, BLURT, fromUnits, VESTS } from "../events/amounts.ts";
import type { WalletEvent } from "../events/event.ts";
import { formatTime } from "../events/time.ts";
import { BALANCES, FIELDS, RATE } from "../ledger/balances.ts";
import { type Movement, movementOf } from "../ledger/movement.ts";
import type { ExportedEntry } from "../queries/ledger/export.ts";
import type { SheetColumn } from "./workbook/xlsx.ts";

export type LedgerRow = ExportedEntry & Movement;

export function rowOf({ entry, event, carriedOver }: ExportedEntry): LedgerRow {
  const { effect, blurt, vests, value } = movementOf(entry);
  return { entry, event, carriedOver, effect, blurt, vests, value };
}

export interface Column extends SheetColumn {
  cell(row: LedgerRow): string | null;
}

function amount(name: string, asset: Asset, unitsOf: (row: LedgerRow) => bigint): Column {
  return { name, type: asset.decimals, cell: (row) => (unitsOf(row) > 0n ? fromUnits(unitsOf(row), asset) : null) };
}

function ofEvent(name: keyof WalletEvent, type: Column["type"]): Column {
  return { name, type, cell: ({ event }) => event?.[name]?.toString() ?? null };
}

// Up to `virtual_op`, in the order of the events' own CSV.
export const LEDGER_COLUMNS: readonly Column[] = [
  { name: "timestamp", type: "time", cell: ({ entry }) => formatTime(entry.time) },
  { name: "account", type: "name", cell: ({ entry }) => entry.account },
  { name: "op_type", type: "name", cell: ({ entry }) => entry.kind },
  // Of some payments, only the receiver has an event.
  {
    name: "role",
    type: "name",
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
  ofEvent("block_seq", 0),
  { name: "trx_id", type: "name", cell: ({ entry }) => entry.trxId },
  ofEvent("op_in_trx", 0),
  ofEvent("virtual_op", 0),
  { name: "effect", type: "name", cell: ({ effect }) => effect },
  amount("blurt_in", BLURT, ({ blurt }) => blurt.net),
  amount("blurt_out", BLURT, ({ blurt }) => -blurt.net),
  amount("vests_in", VESTS, ({ vests }) => vests.net),
  amount("vests_out", VESTS, ({ vests }) => -vests.net),
  { name: "value_blurt", type: BLURT.decimals, cell: ({ value }) => fromUnits(value, BLURT) },
  { name: "vesting_rate", type: RATE.decimals, cell: ({ entry }) => fromUnits(entry.rate, RATE) },
  ...FIELDS.map(
    (name): Column => ({
      name,
      type: BALANCES[name].decimals,
      cell: ({ entry }) => fromUnits(entry.balances[name], BALANCES[name]),
    }),
  ),
  { name: "basis", type: "name", cell: ({ entry }) => entry.basis },
];
