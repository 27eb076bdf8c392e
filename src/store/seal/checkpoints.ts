import type { Series } from "../../proofs/archive.ts";
import type { SignedCheckpoint } from "../../proofs/checkpoint.ts";
import type { SegmentTree } from "../../proofs/segment-tree.ts";
import type { Queryable } from "../connection.ts";
import { type Step, withdrawStatements } from "../projections.ts";

const DIGEST_TABLES = { events: "segments", facts: "fact_segments" };

/** Newest first. */
export async function readCheckpoints(sql: Queryable): Promise<SignedCheckpoint[]> {
  return (await sql<{ signed: SignedCheckpoint }[]>`select signed from checkpoints order by height desc`).map(
    (row) => row.signed,
  );
}

export async function readBucketRoots(
  sql: Queryable,
  height: number,
  table: "checkpoints" | "statements" = "checkpoints",
): Promise<string[] | undefined> {
  const [row] = await sql<
    { roots: string }[]
  >`select encode(bucket_roots, 'hex') as roots from ${sql(table)} where height = ${height}`;
  return row?.roots.match(/.{64}/g) ?? undefined;
}

/** Appends the stored digests that the tree lacks, up to this size. */
export async function growTree(
  sql: Queryable,
  tree: SegmentTree,
  size: number,
  series: Series = "events",
): Promise<void> {
  if (tree.size >= size) return;
  const rows = await sql<{ segment: number; digest: string }[]>`
    select segment, encode(digest, 'hex') as digest from ${sql(DIGEST_TABLES[series])} where segment >= ${tree.size} and segment < ${size} order by 1`;
  // Another request may have appended some meanwhile.
  for (const { segment, digest } of rows) if (segment === tree.size) tree.append(digest);
}

export function addSegments(sql: Queryable, first: number, digests: readonly string[], series: Series = "events") {
  return sql`
    insert into ${sql(DIGEST_TABLES[series])} select ${first}::integer + place - 1, decode(digest, 'hex')
    from unnest(${digests as string[]}::text[]) with ordinality added (digest, place)`;
}

export function addCheckpoint(sql: Queryable, signed: SignedCheckpoint, bucketRoots: readonly string[]) {
  return sql`insert into checkpoints values (${signed.height}, ${JSON.stringify(signed)}::text::jsonb, decode(${bucketRoots.join("")}, 'hex'))`;
}

export interface SealSettings {
  /** The public key that has sealed this database, if any has. */
  signer: string | null;
  segmentBlocks: number;
  chainId: string;
}

export async function readSealSettings(sql: Queryable): Promise<SealSettings> {
  const [settings] = await sql<[SealSettings]>`
    select signer, segment_blocks as "segmentBlocks", (select chain_id from indexer_state) as "chainId" from seal_state`;
  return settings;
}

/** Another size makes other segments, so everything is sealed again. Returns whether anything was sealed before. */
export async function setSegmentBlocks(sql: Queryable, segmentBlocks: number): Promise<boolean> {
  const [, [seal]] = await sql.batch([
    sql`begin`,
    sql`update projections set epoch = epoch + 1, rewind_to = 0 where name = 'seal' returning height`,
    sql`update seal_state set segment_blocks = ${segmentBlocks}`,
    sql`delete from checkpoints`,
    ...withdrawStatements(sql),
    sql`commit`,
  ]);
  return seal?.height > 0;
}

/** Takes this size, unless a checkpoint has been signed with another: verifiers may remember it. Returns the size in force. */
export async function adoptSegmentBlocks(sql: Queryable, wanted: number): Promise<number> {
  const { segmentBlocks } = await readSealSettings(sql);
  if (segmentBlocks === wanted || (await readCheckpoints(sql)).length > 0) return segmentBlocks;
  await setSegmentBlocks(sql, wanted);
  return wanted;
}

/** Signs every kept checkpoint again. The new epoch voids whatever a running sealer is about to commit. */
export async function changeSigner(
  sql: Queryable,
  signer: string,
  sign: (checkpoint: SignedCheckpoint) => SignedCheckpoint,
): Promise<void> {
  await sql`begin`;
  await sql`update projections set epoch = epoch + 1 where name = 'seal'`;
  await sql`update seal_state set signer = ${signer}`;
  for (const old of await readCheckpoints(sql))
    await sql`update checkpoints set signed = ${JSON.stringify(sign(old))}::text::jsonb where height = ${old.height}`;
  await sql`commit`;
}

/** Drops the states that only checkpoints below `oldestKept` need. */
export function pruneStates(sql: Queryable, oldestKept: number) {
  return sql`
    delete from account_states where ctid = any(array(
      select old.ctid from account_states newer, lateral (
        select ctid from account_states where account_id = newer.account_id and height < newer.height offset 0
      ) old
      where newer.height > (select pruned_through from seal_state) and newer.height <= ${oldestKept}
    ))`;
}

export function pruneCheckpoints(sql: Queryable, oldestKept: number) {
  return [
    sql`delete from checkpoints where height < ${oldestKept}`,
    sql`update seal_state set pruned_through = greatest(pruned_through, ${oldestKept})`,
  ];
}

/** The last step of going back to `height`, once no account has a later state. */
export function retreatSeal(sql: Queryable, height: number, segments: number): Step {
  return {
    height,
    write: () =>
      sql.batch([
        sql`delete from account_states where height > ${height}`,
        sql`delete from chain_marks where block_num > ${height}`,
        sql`delete from segments where segment >= ${segments}`,
      ]),
    finish: () => [
      sql`delete from checkpoints where height > ${height}`,
      sql`update seal_state set pruned_through = least(pruned_through, ${height - 1})`,
    ],
  };
}
