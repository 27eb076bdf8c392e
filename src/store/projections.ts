import type { Queryable, Statement } from "./connection.ts";
import { LEDGER_HEIGHT } from "./ledger/state.ts";

export interface Progress {
  name: string;
  version: number;
  height: number;
  epoch: number;
  rewindTo: number | null;
  /** The last block of what is irreversible and gap-free from block 1. */
  stored: number;
  /** As far as this projection can go. A statement needs the ledger of whole segments. */
  available: number;
}

export const STATEMENT = "statement";
const SEGMENTS_PER_RUN = 500;

export async function readProgress(sql: Queryable, name: string): Promise<Progress> {
  const [progress] = await sql<[Progress]>`
    select name, version, height, epoch, rewind_to as "rewindTo", stored,
      case when name = ${STATEMENT} then (${statable(sql)}) else stored end as available
    from projections, least(
      coalesce((select last_block from block_runs where first_block = 1), 0),
      (select min(block_num) - 1 from reversible_blocks)
    ) stored where name = ${name}`;
  return progress;
}

/**
 * The ledger's whole segments. While it is being built they come in long runs, since each starts a thread,
 * and during a catch-up not at all: the load needs the memory, and later a core is free.
 */
function statable(sql: Queryable) {
  return sql`
    select booked / step * step
    from seal_state, least(stored, ${sql.unsafe(LEDGER_HEIGHT)}) booked,
      (select case when reached is null then (expected ->> 'height')::integer end as due from statement_state) catchup,
      lateral (select segment_blocks * case
        when booked >= coalesce(due, stored - ${SEGMENTS_PER_RUN}::integer * segment_blocks) then 1 else ${SEGMENTS_PER_RUN}::integer end as step
      ) pace
    where stored >= coalesce(due, 0)
    union all select 0 order by 1 desc limit 1`;
}

/** Other rules than the stored ones rewind the projection to the start. */
export function setVersion(sql: Queryable, name: string, version: number) {
  return sql`update projections set version = ${version}, epoch = epoch + 1, rewind_to = 0 where name = ${name} and version <> ${version}`;
}

/** Comes before the lock on coverage. The order keeps two repairs from deadlocking. */
export function lockProjections(sql: Queryable) {
  return sql`select from projections order by name for update`;
}

/** Part of every change to irreversible blocks. The checkpoints that covered them go at once: they are signed claims. */
export async function rewindProjections(sql: Queryable, block: number): Promise<void> {
  await sql.batch([
    lockProjections(sql),
    sql`update projections set epoch = epoch + 1, rewind_to = least(rewind_to, case when ${block} <= height then ${block - 1}::integer end)`,
    sql`delete from checkpoints where height >= ${block}`,
    sql`delete from statements where height >= ${block}`,
  ]);
}

/** For a change that outdates every statement. It comes after the lock on any other projection. */
export function withdrawStatements(sql: Queryable): Statement[] {
  return [
    sql`update projections set epoch = epoch + 1, rewind_to = 0 where name = ${STATEMENT}`,
    sql`delete from statements`,
  ];
}

export interface Step {
  /** The new height, which also ends a rewind. Leave it out for part of a rewind, and for idle work. */
  height?: number;
  /** Writes the projection's own tables. No writer waits for this. */
  write(): Promise<unknown>;
  /** Short statements on rows that others change too. They come last, while repairs are locked out. */
  finish?(): Statement[];
}

/** Stores a step in one transaction. Stores nothing and returns false if a repair or another process came between. */
export async function commitStep(sql: Queryable, seen: Progress, { height, write, finish }: Step): Promise<boolean> {
  const unchanged = () =>
    sql`name = ${seen.name} and epoch = ${seen.epoch} and height = ${seen.height} and rewind_to is not distinct from ${seen.rewindTo}`;
  let [, , rows] = await sql.batch([
    sql`begin`,
    sql`select pg_advisory_xact_lock(hashtext(${seen.name}))`,
    sql`select from projections where ${unchanged()}`,
  ]);
  if (rows.length > 0) {
    await write();
    rows = await sql`
      update projections set height = ${height ?? seen.height}, rewind_to = ${height === undefined ? seen.rewindTo : null}
      where ${unchanged()} returning name`;
  }
  await sql.batch(rows.length > 0 ? [...(finish?.() ?? []), sql`commit`] : [sql`rollback`]);
  return rows.length > 0;
}
