import type { Queryable } from "../connection.ts";

export interface SealProgress {
  segmentBlocks: number;
  height: number;
  epoch: number;
  resealFrom: number | null;
  /** The last block of what is irreversible and gap-free from block 1. */
  sealable: number;
  chainId: string;
}

export async function readSealProgress(sql: Queryable): Promise<SealProgress> {
  const [progress] = await sql<[SealProgress]>`
    select segment_blocks as "segmentBlocks", height, epoch, reseal_from as "resealFrom", chain_id as "chainId",
      least(
        coalesce((select last_block from block_runs where first_block = 1), 0),
        (select min(block_num) - 1 from reversible_blocks)
      ) as sealable
    from seal_state, indexer_state`;
  return progress;
}

export function hasWork({ resealFrom, sealable, height, segmentBlocks }: SealProgress): boolean {
  return resealFrom !== null || sealable >= height + segmentBlocks;
}

/** Part of every change to irreversible blocks. The checkpoints that covered them go at once. */
export async function breakSeals(sql: Queryable, block: number): Promise<void> {
  await sql.batch([
    sql`update seal_state set epoch = epoch + 1, reseal_from = least(reseal_from, case when ${block} <= height then ${block}::integer end)`,
    sql`delete from checkpoints where height >= ${block}`,
  ]);
}

/** Another size makes other segments, so everything is sealed again. Returns whether anything was sealed before. */
export async function setSegmentBlocks(sql: Queryable, segmentBlocks: number): Promise<boolean> {
  await sql`begin`;
  const [changed] = await sql<
    { height: number }[]
  >`update seal_state set segment_blocks = ${segmentBlocks} where segment_blocks <> ${segmentBlocks} returning height`;
  if (changed) await breakSeals(sql, 1);
  await sql`commit`;
  return Boolean(changed?.height);
}

/** Runs the statements in a transaction, unless a repair or another sealer has come between. */
export async function commitSeal(
  sql: Queryable,
  seen: SealProgress,
  statements: () => ReturnType<Queryable["unsafe"]>[],
): Promise<boolean> {
  const [, unchanged] = await sql.batch([
    sql`begin`,
    sql`select from seal_state where epoch = ${seen.epoch} and height = ${seen.height} and reseal_from is not distinct from ${seen.resealFrom} for update`,
  ]);
  await sql.batch(unchanged.length > 0 ? [...statements(), sql`commit`] : [sql`rollback`]);
  return unchanged.length > 0;
}
