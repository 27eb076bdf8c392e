import type { BlockRange } from "../../events/event.ts";
import { gapsIn, mergeRanges } from "../../events/ranges.ts";
import type { Queryable } from "../connection.ts";
import { eraseRun, lockCoverage, selectCoverage } from "../coverage.ts";
import { lockProjections, rewindProjections } from "../projections.ts";

export const DISTRUSTED_SUPPLIER = "WL001";
const UNKNOWN_NODE = "";

/** Fails with `DISTRUSTED_SUPPLIER` if the node has been caught meanwhile. */
export function recordUnchecked(sql: Queryable, node: string, { first, last }: BlockRange) {
  return sql`select record_unchecked(${node}, ${first}, ${last})`;
}

/** Puts the blocks of unknown origin down to each of these nodes. */
export async function adoptUnknownBlocks(sql: Queryable, nodes: readonly string[]): Promise<void> {
  await sql.batch([
    lockCoverage(sql),
    sql`
      with unknown as (delete from unchecked_blocks where node = ${UNKNOWN_NODE} returning *)
      insert into unchecked_blocks as known
      select distinct name, first_block, last_block from unknown, unnest(${nodes as string[]}::text[]) name
      on conflict (node, first_block) do update set last_block = greatest(known.last_block, excluded.last_block)`,
  ]);
}

/**
 * Takes all that was stored on the node's word out of the runs and the projections, and returns it.
 * No row of events is touched, so this is quick however much there is.
 */
export async function distrustNode(sql: Queryable, node: string): Promise<BlockRange[]> {
  const [, , , , [{ runs }], supplied] = await sql.batch([
    sql`begin`,
    lockProjections(sql),
    lockCoverage(sql),
    sql`insert into distrusted_nodes values (${node}) on conflict do nothing`,
    selectCoverage(sql),
    sql<
      BlockRange[]
    >`delete from unchecked_blocks where node = ${node} returning first_block as first, last_block as last`,
  ]);
  const doubted = mergeRanges(supplied).flatMap((range) => gapsIn(range, gapsIn(range, runs)));
  if (doubted[0]) await rewindProjections(sql, doubted[0].first);
  await sql.batch([...doubted.flatMap((range) => doubtRun(sql, range)), sql`commit`]);
  return doubted;
}

/** The same for the stored blocks of a range, whose times a node has contradicted. */
export async function doubtBlocks(sql: Queryable, range: BlockRange): Promise<BlockRange[]> {
  await sql`begin`;
  await rewindProjections(sql, range.first);
  const [, [{ runs }]] = await sql.batch([lockCoverage(sql), selectCoverage(sql)]);
  const doubted = gapsIn(range, gapsIn(range, runs));
  await sql.batch([...doubted.flatMap((part) => doubtRun(sql, part)), sql`commit`]);
  return doubted;
}

/** For a block whose stored events are found to be wrong. Returns the nodes that it may have been taken from. */
export async function doubtSupplierOf(sql: Queryable, block: number): Promise<string[]> {
  const suppliers = await sql<
    { node: string }[]
  >`select node from unchecked_blocks where ${block} between first_block and last_block`;
  const nodes = suppliers.map(({ node }) => node);
  for (const node of nodes) await distrustNode(sql, node);
  if (nodes.length === 0) await doubtBlocks(sql, { first: block, last: block });
  return nodes.map((node) => node || "the first release's node");
}

function doubtRun(sql: Queryable, range: BlockRange) {
  return [...eraseRun(sql, range), sql`insert into doubted_blocks values (${range.first}, ${range.last})`];
}

/** Part of the write that stores the range anew. */
export function clearDoubt(sql: Queryable, { first, last }: BlockRange) {
  return sql`
    with cut as (delete from doubted_blocks where first_block <= ${last} and last_block >= ${first} returning *)
    insert into doubted_blocks
    select first_block, ${first - 1}::integer from cut where first_block < ${first}
    union all select ${last + 1}::integer, last_block from cut where last_block > ${last}`;
}
