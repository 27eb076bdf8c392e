import { randomInt } from "node:crypto";
import { type Chain, RULES_VERSION } from "../../ledger/state.ts";
import type { Queryable, Statement } from "../connection.ts";
import { fromJson, toJson } from "./packing.ts";
import { type DayPay, noPay } from "./pay.ts";

export const LEDGER = "ledger";

/** The genesis file that is stored. */
export interface Origin {
  /** Its SHA-256, and the sum of its `power`. */
  genesis: string | null;
  genesisPower?: bigint;
  /** Too few blocks were stored to try it whole, so those that come next can still refute it. */
  onTrial?: boolean;
}

export interface LedgerState extends Origin {
  height: number;
  /** Drawn anew for each rebuild, and never 0. */
  build: number;
  /** Undefined before the first block. */
  chain?: Chain;
  pay: DayPay;
}

export function unbuilt({ genesis, genesisPower, onTrial }: Origin): LedgerState {
  return { height: 0, build: randomInt(1, 2 ** 31), genesis, genesisPower, onTrial, pay: noPay() };
}

/** As SQL: the last booked block. It is 0 while the ledger waits to be built again, or was made by other rules. */
export const LEDGER_HEIGHT = `coalesce((
  select height from projections where name = '${LEDGER}' and rewind_to is null and version = ${RULES_VERSION}), 0)`;

export async function ledgerHeight(sql: Queryable): Promise<number> {
  const [{ height }] = await sql<[{ height: number }]>`select ${sql.unsafe(LEDGER_HEIGHT)} as height`;
  return height;
}

/** Read this before any other table of the ledger: see `clearLedger`. */
export function readLedgerState(sql: Queryable): Promise<LedgerState> {
  return readParsed(sql, fromJson);
}

async function readParsed(sql: Queryable, parse: (text: string) => LedgerState): Promise<LedgerState> {
  const [row] = await sql<{ state: string; height: number }[]>`
    select state, ${sql.unsafe(LEDGER_HEIGHT)} as height from ledger_state`;
  const state = row && parse(row.state);
  return state && row.height > 0 ? state : unbuilt(state ?? { genesis: null });
}

let lastParsed: { text: string; state: LedgerState } | undefined;

/** The same for a caller that will not change it. Parsing it is much of a quick answer's cost. */
export function peekLedgerState(sql: Queryable): Promise<LedgerState> {
  return readParsed(sql, (text) => {
    if (lastParsed?.text !== text) lastParsed = { text, state: fromJson(text) };
    return lastParsed.state;
  });
}

export function storeLedgerState(sql: Queryable, state: LedgerState): Statement {
  return sql`insert into ledger_state values (${toJson(state)}) on conflict ((true)) do update set state = excluded.state`;
}

/** From its commit on, no request reads the ledger's tables, so none queues behind `clearLedger` if a backup holds that up. */
export function rewindLedger(sql: Queryable): Statement {
  return sql`update projections set epoch = epoch + 1, rewind_to = 0 where name = ${LEDGER}`;
}

/**
 * Leaves only the facts. An older snapshot sees a truncated table as empty, so ledger_state goes first:
 * a reader either holds it, and is waited for, or finds no ledger at all.
 */
export async function clearLedger(sql: Queryable): Promise<void> {
  const state = unbuilt(await readLedgerState(sql));
  await sql`truncate ledger_state, ledger_accounts, ledger_positions, ledger_pages, ledger_keys, ledger_blocks`;
  await storeLedgerState(sql, state);
}
