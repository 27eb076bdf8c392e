// What a ledger entry means for the account's books, and the columns that the CSV and the workbook share.
import type { LedgerEntry } from "../../contract/ledger.ts";
import { type Asset, BLURT, fromUnits, toUnits, VESTS } from "../../events/amounts.ts";
import type { WalletEvent } from "../../events/event.ts";
import { BALANCES, FIELDS, OWNED_FIELDS, RATE, worthOf } from "../../ledger/balances.ts";
import { type EntryKind, FEE_KINDS, INCOME_KINDS } from "../../ledger/entry.ts";
import type { SheetColumn } from "../xlsx.ts";

export interface LedgerRow {
  /** An opening balance that another period brings in. */
  carriedOver?: boolean;
  account: string;
  entry: LedgerEntry;
  /** What the entry was booked from, if from an event. */
  event: WalletEvent | undefined;
  /** No other row of any account has it. */
  id: string;
  effect: "opening" | "earned" | "fee" | "moved_in" | "moved_out" | "moved_within" | "announced";
  blurt: Movement;
  vests: Movement;
  /** The change in what is owned, in BLURT, with VESTS at the entry's rate. */
  value: bigint;
}

interface Movement {
  net: bigint;
  /** Also what only went from one of the account's balances to another. */
  moved: bigint;
}

export function rowOf(
  account: string,
  entry: LedgerEntry,
  place: number | "opening" | "daily",
  event?: WalletEvent,
): LedgerRow {
  const [blurt, vests] = [movementOf(entry, BLURT), movementOf(entry, VESTS)];
  const effect = effectOf(account, entry, blurt, vests);
  const value = effect === "moved_within" ? 0n : blurt.net + worthOf(vests.net, toUnits(entry.vesting_rate));
  return { account, entry, event, id: `${account}-${entry.block_num}-${place}`, effect, blurt, vests, value };
}

function movementOf({ changes }: LedgerEntry, asset: Asset): Movement {
  let [up, down] = [0n, 0n];
  for (const field of OWNED_FIELDS) {
    const change = changes[field];
    if (change === undefined || BALANCES[field] !== asset) continue;
    const units = toUnits(change);
    if (units > 0n) up += units;
    else down -= units;
  }
  return { net: up - down, moved: up > down ? up : down };
}

function effectOf(account: string, entry: LedgerEntry, blurt: Movement, vests: Movement): LedgerRow["effect"] {
  const { kind, counterparty } = entry;
  const isOneOf = (kinds: readonly EntryKind[]): boolean => kinds.includes(kind);
  if (kind === "opening") return "opening";
  if (blurt.moved === 0n && vests.moved === 0n) return "announced";
  if (blurt.net === 0n && vests.net === 0n) return "moved_within";
  if (isOneOf(["transfer_to_vesting", "fill_vesting_withdraw"]) && (counterparty ?? account) === account)
    return "moved_within";
  const gain = blurt.net + worthOf(vests.net, toUnits(entry.vesting_rate)) || blurt.net + vests.net;
  if (gain > 0n) return isOneOf(INCOME_KINDS) ? "earned" : "moved_in";
  return isOneOf(FEE_KINDS) ? "fee" : "moved_out";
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
  { name: "timestamp", type: "time", cell: ({ entry }) => entry.timestamp },
  { name: "account", type: "name", cell: ({ account }) => account },
  { name: "op_type", type: "name", cell: ({ entry }) => entry.kind },
  ofEvent("role", "name"),
  { name: "counterparty", type: "name", cell: ({ entry }) => entry.counterparty },
  amount("amount", BLURT, ({ blurt }) => blurt.moved),
  { name: "symbol", type: "name", cell: ({ blurt }) => (blurt.moved ? BLURT.symbol : null) },
  amount("vesting_amount", VESTS, ({ vests }) => vests.moved),
  { name: "vesting_symbol", type: "name", cell: ({ vests }) => (vests.moved ? VESTS.symbol : null) },
  { name: "memo", type: "text", cell: ({ entry }) => entry.memo },
  ofEvent("author", "name"),
  ofEvent("permlink", "text"),
  ofEvent("request_id", 0),
  { name: "block_num", type: 0, cell: ({ entry }) => String(entry.block_num) },
  ofEvent("block_seq", 0),
  { name: "trx_id", type: "name", cell: ({ entry }) => entry.trx_id },
  ofEvent("op_in_trx", 0),
  ofEvent("virtual_op", 0),
  { name: "effect", type: "name", cell: ({ effect }) => effect },
  amount("blurt_in", BLURT, ({ blurt }) => blurt.net),
  amount("blurt_out", BLURT, ({ blurt }) => -blurt.net),
  amount("vests_in", VESTS, ({ vests }) => vests.net),
  amount("vests_out", VESTS, ({ vests }) => -vests.net),
  { name: "value_blurt", type: BLURT.decimals, cell: ({ value }) => fromUnits(value, BLURT) },
  { name: "vesting_rate", type: RATE.decimals, cell: ({ entry }) => entry.vesting_rate },
  ...FIELDS.map((name): Column => ({ name, type: BALANCES[name].decimals, cell: ({ entry }) => entry.balances[name] })),
  { name: "basis", type: "name", cell: ({ entry }) => entry.basis },
];
