import type { EventBatch } from "../events/batch.ts";
import type { BlockRange, ReversibleBlock } from "../events/event.ts";
import { BLOCK_SECONDS } from "../events/time.ts";
import type { Queryable } from "./connection.ts";

export const COVERAGE_CHANNEL = "wallet_coverage";

export interface Coverage {
  chainId: string | null;
  checkpoint: number;
  /** Lowest first, as is `reversible`. */
  runs: BlockRange[];
  reversible: ReversibleBlock[];
  /** To be loaded again. */
  doubted: BlockRange[];
  distrusted: string[];
}

/** One statement, so one snapshot. */
export function selectCoverage(sql: Queryable) {
  return sql<[Coverage]>`
    select chain_id as "chainId", checkpoint,
      (select coalesce(json_agg(json_build_object('first', first_block, 'last', last_block) order by first_block), '[]')
        from block_runs) as runs,
      (select coalesce(json_agg(
          json_build_object('number', block_num, 'id', block_id, 'previous', previous_id) order by block_num), '[]')
        from reversible_blocks) as reversible,
      (select coalesce(json_agg(json_build_object('first', first_block, 'last', last_block) order by first_block), '[]')
        from doubted_blocks) as doubted,
      (select coalesce(json_agg(node), '[]') from distrusted_nodes) as distrusted
    from indexer_state`;
}

export async function readCoverage(sql: Queryable): Promise<Coverage> {
  return (await selectCoverage(sql))[0];
}

/** Records the chain of a new database, and returns the one that the database holds. */
export async function bindChain(sql: Queryable, chainId: string): Promise<string> {
  const [state] = await sql<[{ chain_id: string }]>`
    update indexer_state set chain_id = coalesce(chain_id, ${chainId}) returning chain_id`;
  return state.chain_id;
}

/** Comes before any change to coverage or a derived table, and after the COPY: it holds up all other writers. Streams are told at the commit. */
export function lockCoverage(sql: Queryable) {
  return sql`select pg_notify(${COVERAGE_CHANNEL}, '') from indexer_state for update`;
}

/** The statements that mark consecutive blocks as stored. */
export function recordRun(sql: Queryable, batches: readonly EventBatch[]) {
  const { first } = batches[0] as EventBatch;
  const { last } = batches.at(-1) as EventBatch;
  const marks = clockMarks(batches);
  const reversible = batches.flatMap((batch) => batch.reversible);
  return [
    sql`
      insert into block_clock
      select block_num, to_timestamp(seconds)
      from unnest(${marks.map((block) => block.number)}::integer[], ${marks.map((block) => block.time)}::float8[])
        mark (block_num, seconds)
      where block_num > ${first}
        or not exists (select from block_runs where last_block = ${first - 1})
        or time_of_block(${first}) is distinct from to_timestamp(seconds)`,
    sql`
      with neighbours as (
        delete from block_runs where last_block = ${first - 1} or first_block = ${last + 1} returning *
      )
      insert into block_runs select least(${first}, min(first_block)), greatest(${last}, max(last_block)) from neighbours`,
    sql`
      insert into reversible_blocks select * from unnest(
        ${reversible.map((block) => block.number)}::integer[],
        ${reversible.map((block) => block.id)}::text[],
        ${reversible.map((block) => block.previous)}::text[])`,
  ];
}

function clockMarks(batches: readonly EventBatch[]): { number: number; time: number }[] {
  const marks = [];
  let expected: number | undefined;
  for (const { first, times } of batches) {
    for (let index = 0; index < times.length; index++) {
      const time = times[index] as number;
      if (time !== expected) marks.push({ number: first + index, time });
      expected = time + BLOCK_SECONDS;
    }
  }
  return marks;
}

/** Part of every change to what is already stored: it makes each reader forget its answers. */
export function revise(sql: Queryable) {
  return sql`update indexer_state set revision = gen_random_uuid()`;
}

/** The statements that mark a range as not stored. */
export function eraseRun(sql: Queryable, { first, last }: BlockRange) {
  return [
    revise(sql),
    // The block after the range may owe its time to a mark inside it.
    sql`
      insert into block_clock select ${last + 1}, time_of_block(${last + 1})
      from block_runs where ${last + 1} between first_block and last_block on conflict do nothing`,
    sql`delete from block_clock where block_num between ${first} and ${last}`,
    sql`delete from reversible_blocks where block_num between ${first} and ${last}`,
    sql`
      with cut as (delete from block_runs where first_block <= ${last} and last_block >= ${first} returning *)
      insert into block_runs
      select first_block, ${first - 1}::integer from cut where first_block < ${first}
      union all select ${last + 1}::integer, last_block from cut where last_block > ${last}`,
  ];
}

/** Moves the checkpoint to the end of the stored run that holds this block, if one still does. */
export async function stepOver(sql: Queryable, block: number): Promise<void> {
  await sql.batch([
    lockCoverage(sql),
    sql`
      update indexer_state set checkpoint = last_block from block_runs
      where ${block} between first_block and last_block and checkpoint < last_block`,
  ]);
}

/** Marks blocks up to `through` as irreversible, provided that `witness`, which vouches for them, is still stored. */
export async function markIrreversible(sql: Queryable, through: number, witness: ReversibleBlock): Promise<void> {
  await sql.batch([
    lockCoverage(sql),
    sql`
      delete from reversible_blocks where block_num <= ${Math.min(through, witness.number)}
        and exists (select from reversible_blocks where block_num = ${witness.number} and block_id = ${witness.id})`,
  ]);
}
