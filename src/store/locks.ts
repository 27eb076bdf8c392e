import type { BlockRange } from "../events/event.ts";
import type { Queryable } from "./connection.ts";

/** The first key of each advisory lock. */
export const LOCKS = { migration: 0x424c5401, blocks: 0x424c5402, audit: 0x424c5403 } as const;

const BLOCKS_PER_LOCK = 500;

/** Keeps other writers off these blocks until the transaction ends. All take the locks in rising order. */
export function lockBlocks(sql: Queryable, { first, last }: BlockRange) {
  return sql`
    select pg_advisory_xact_lock(${LOCKS.blocks}, bucket)
    from generate_series(${first - 1}::integer / ${BLOCKS_PER_LOCK}, ${last - 1}::integer / ${BLOCKS_PER_LOCK}) bucket`;
}
