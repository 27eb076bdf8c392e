import type { Position } from "../../events/event.ts";
import { OP_TYPES } from "../../events/operations.ts";
import { type AccountState, applyEvent, emptyState } from "../../proofs/account-state.ts";
import { bucketOf, keyOf } from "../../proofs/account-tree.ts";
import { encodeEvent } from "../../proofs/encoding.ts";
import { nativeHash } from "../../proofs/native-hash.ts";
import type { Queryable } from "../connection.ts";
import { readPage } from "../read/pages.ts";

export const EVENTS_PER_MARK = 64;

export type NamedState = [account: string, state: AccountState];

export interface Mark extends Position {
  account: string;
  state: AccountState;
}

interface StateRow {
  name: string;
  event_count: number;
  head: string;
  rewards: string;
}

const STATE = "event_count, encode(head, 'hex') as head, rewards";

export function parseRewards(stored: string): bigint[] {
  return stored.split(",").map(BigInt);
}

function toState({ event_count, head, rewards }: StateRow): AccountState {
  return { count: event_count, head, rewards: parseRewards(rewards) };
}

const toNamed = (row: StateRow): NamedState => [row.name, toState(row)];

function stateAt(sql: Queryable, height: number) {
  return sql`
    lateral (
      select ${sql.unsafe(STATE)} from account_states where account_id = accounts.id and height <= ${height} order by height desc limit 1
    ) state`;
}

/** Accounts without events by then are left out, here and below. */
export async function readStates(sql: Queryable, names: string[], height: number): Promise<NamedState[]> {
  return (
    await sql<
      StateRow[]
    >`select name, state.* from accounts, ${stateAt(sql, height)} where name = any(${names}::text[])`
  ).map(toNamed);
}

export async function readStatesAfter(
  sql: Queryable,
  name: string,
  height: number,
  limit: number,
): Promise<NamedState[]> {
  return (
    await sql<
      StateRow[]
    >`select name, state.* from accounts, ${stateAt(sql, height)} where name > ${name} order by name limit ${limit}`
  ).map(toNamed);
}

export async function readBuckets(sql: Queryable, buckets: number[], height: number): Promise<NamedState[]> {
  const rows = await sql<StateRow[]>`
    select (select name from accounts where id = account_id), ${sql.unsafe(STATE)} from (
      select distinct on (account_id) * from account_states
      where bucket = any(${buckets}::smallint[]) and height <= ${height} order by account_id, height desc
    ) state`;
  return rows.map(toNamed);
}

export async function readAccountsChangedAfter(sql: Queryable, height: number, limit: number): Promise<string[]> {
  const rows = await sql<{ name: string }[]>`
    select name from accounts where id in (select account_id from account_states where height > ${height} limit ${limit})`;
  return rows.map(({ name }) => name);
}

/** An account's state just before a sealed position: its last mark, and the few events since. */
export async function readStateBefore(
  sql: Queryable,
  account: string,
  { block, seq }: Position,
): Promise<AccountState> {
  const [mark] = await sql<(StateRow & Position)[]>`
    select block_num as block, block_seq as seq, ${sql.unsafe(STATE)} from chain_marks
    where account_id = (select id from accounts where name = ${account}) and (block_num, block_seq) < (${block}, ${seq})
    order by block_num desc, block_seq desc limit 1`;
  const state = mark ? toState(mark) : emptyState();
  const from = mark ? { block: mark.block, seq: mark.seq + 1 } : { block: 0, seq: 0 };
  for (const event of await readPage(
    sql,
    { first: 0, last: block },
    {
      account,
      types: OP_TYPES,
      from,
      oldestFirst: true,
      limit: EVENTS_PER_MARK,
    },
  )) {
    if (event.block_num < block || event.block_seq < seq) applyEvent(state, event, encodeEvent(event), nativeHash);
  }
  return state;
}

// Names, hashes and digits need no escaping, so the driver's can be spared.
const list = (values: readonly (string | number)[]): string => `{${values.join()}}`;

function stateColumns(sql: Queryable, states: readonly AccountState[]) {
  return sql`
    unnest(${list(states.map(({ count }) => count))}::text::integer[]) as event_count,
    decode(unnest(${list(states.map(({ head }) => head))}::text::text[]), 'hex') as head,
    unnest(${list(states.map(({ rewards }) => `"${rewards.join()}"`))}::text::text[]) as rewards`;
}

export function putStates(sql: Queryable, states: readonly NamedState[], height: number) {
  return sql`
    insert into account_states (account_id, height, bucket, event_count, head, rewards)
    select (select id from accounts where name = wanted), ${height}, bucket, event_count, head, rewards from (
      select unnest(${states.map(([name]) => name)}::text[]) as wanted,
        unnest(${list(states.map(([name]) => bucketOf(keyOf(name, nativeHash))))}::text::smallint[]) as bucket,
        ${stateColumns(
          sql,
          states.map(([, state]) => state),
        )}
    ) added`;
}

export function dropStatesFrom(sql: Queryable, names: string[], height: number) {
  return sql`delete from account_states where account_id in (select id from accounts where name = any(${names}::text[])) and height >= ${height}`;
}

export function addMarks(sql: Queryable, marks: readonly Mark[]) {
  return sql`
    insert into chain_marks (account_id, block_num, block_seq, event_count, head, rewards)
    select (select id from accounts where name = wanted), block, seq, event_count, head, rewards from (
      select unnest(${marks.map(({ account }) => account)}::text[]) as wanted,
        unnest(${list(marks.map(({ block }) => block))}::text::integer[]) as block,
        unnest(${list(marks.map(({ seq }) => seq))}::text::integer[]) as seq,
        ${stateColumns(
          sql,
          marks.map(({ state }) => state),
        )}
    ) added`;
}
