import type { Chain } from "../../ledger/state.ts";
import type { Queryable, Statement } from "../connection.ts";
import { fromJson, toJson } from "./packing.ts";
import { type DayPay, noPay } from "./pay.ts";

export const LEDGER = "ledger";

export interface LedgerState {
  height: number;
  /** The SHA-256 of the genesis file that is stored, and the sum of its `power`. */
  genesis: string | null;
  genesisPower?: bigint;
  /** A file that the chain's first blocks have contradicted. */
  refused?: { genesis: string; reason: string };
  /** Undefined before the first block. */
  chain?: Chain;
  pay: DayPay;
  /** The name up to which the sweep has compared accounts, and whether one sweep has come to its end. */
  sweep: { after: string; whole: boolean };
}

export type Origin = Pick<LedgerState, "genesis" | "genesisPower" | "refused">;

function unbuilt({ genesis, genesisPower, refused }: Origin): LedgerState {
  return { height: 0, genesis, genesisPower, refused, pay: noPay(), sweep: { after: "", whole: false } };
}

/** A ledger that is waiting to be built again has no blocks. Read this first: see `clearLedger`. */
export async function readLedgerState(sql: Queryable): Promise<LedgerState> {
  const [row] = await sql<{ state: string; sound: boolean }[]>`
    select state, rewind_to is null as sound from ledger_state, projections where name = ${LEDGER}`;
  const state = row && fromJson<LedgerState>(row.state);
  return state && row.sound ? state : unbuilt(state ?? { genesis: null });
}

export async function ledgerHeight(sql: Queryable): Promise<number> {
  const [row] = await sql`select height from projections where name = ${LEDGER} and rewind_to is null`;
  return row?.height ?? 0;
}

export function storeLedgerState(sql: Queryable, state: LedgerState): Statement {
  return sql`insert into ledger_state values (${toJson(state)}) on conflict ((true)) do update set state = excluded.state`;
}

/**
 * Leaves only the facts. An older snapshot sees a truncated table as empty, so ledger_state goes first:
 * a reader either holds it, and is waited for, or finds no ledger at all.
 */
export async function clearLedger(sql: Queryable, origin: Origin): Promise<void> {
  await sql`truncate ledger_state, ledger_accounts, ledger_pages, ledger_keys, ledger_blocks`;
  await storeLedgerState(sql, unbuilt(origin));
}

/** For a change at the same height: whoever holds the earlier state in memory reads it again. */
export function outdateLedger(sql: Queryable): Statement {
  return sql`update projections set epoch = epoch + 1 where name = ${LEDGER}`;
}
