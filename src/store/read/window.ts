import type { BlockRange } from "../../events/event.ts";
import type { Period } from "../../events/time.ts";
import type { Queryable } from "../connection.ts";
import { LEDGER_HEIGHT } from "../ledger/state.ts";
import { PRICE_IMPORTS } from "../prices.ts";

/** The gap-free run of blocks that answers are read from. All is 0 while nothing is stored. */
export interface Window extends BlockRange {
  /** Unix seconds, as is `lastTime`. */
  firstTime: number;
  lastTime: number;
  /** The window's highest block that no fork can replace. */
  irreversible: number;
  /** Whether blocks outside the window have rows, and so are in the daily sums. */
  storedBelow: boolean;
  storedAbove: boolean;
  chainId: string | null;
}

/** Where the database stands. Two with the same `stamp` give the same answers. */
export interface Tip extends Window {
  /** Changes when anything that was stored is taken back, and when the database restarts or is restored. */
  revision: string;
  /** 0 while there is no ledger to answer from. */
  ledgerBlock: number;
  ledgerTime: number;
  priceImports: number;
  /** 0 while the seal waits to be rewound. */
  sealedBlock: number;
  stamp: string;
}

export const REVISION =
  "revision::text || date_part('epoch', pg_postmaster_start_time()) || pg_relation_filenode('accounts')";

export const SEALED_HEIGHT = "coalesce((select height from projections where name = 'seal' and rewind_to is null), 0)";

const EMPTY: Window = {
  first: 0,
  last: 0,
  firstTime: 0,
  lastTime: 0,
  irreversible: 0,
  storedBelow: false,
  storedAbove: false,
  chainId: null,
};

/** The run that holds the tail's checkpoint, else the lowest. */
export async function readTip(sql: Queryable): Promise<Tip> {
  const [tip] = await sql<Omit<Tip, "stamp">[]>`
    select revision, (select epoch from projections where name = 'ledger') as "ledgerEpoch",
      (select changes from check_state) as checks, ${sql.unsafe(PRICE_IMPORTS)}::integer as "priceImports",
      ${sql.unsafe(SEALED_HEIGHT)} as "sealedBlock",
      booked as "ledgerBlock", coalesce(date_part('epoch', time_of_block(booked)), 0) as "ledgerTime",
      first_block as first, last_block as last,
      date_part('epoch', time_of_block(first_block)) as "firstTime",
      date_part('epoch', time_of_block(last_block)) as "lastTime",
      least(last_block, (select min(block_num) - 1 from reversible_blocks where block_num >= first_block)) as irreversible,
      exists (select from block_runs where first_block < served.first_block)
        or exists (select from doubted_blocks where first_block < served.first_block) as "storedBelow",
      exists (select from block_runs where first_block > served.first_block)
        or exists (select from doubted_blocks where first_block > served.first_block) as "storedAbove",
      chain_id as "chainId"
    from (
      select first_block, last_block, chain_id, ${sql.unsafe(REVISION)} as revision, ${sql.unsafe(LEDGER_HEIGHT)} as booked
      from block_runs, indexer_state
      order by checkpoint between first_block and last_block desc, first_block limit 1
    ) served`;
  const found = tip ?? { ...EMPTY, revision: "", ledgerBlock: 0, ledgerTime: 0, priceImports: 0, sealedBlock: 0 };
  return { ...found, stamp: Object.values(found).join() };
}

/** The blocks of the window that can hold an event of the period. */
export async function blocksOfPeriod(sql: Queryable, window: BlockRange, { from, to }: Period): Promise<BlockRange> {
  if (!Number.isFinite(from) && !Number.isFinite(to)) return window;
  // The block at `to` counts: its signed operations carry the time of the block before it.
  const [blocks] = await sql<[BlockRange]>`
    select first_block_from(to_timestamp(${from}::float8)) as first, first_block_from(to_timestamp(${to}::float8)) as last`;
  return { first: Math.max(window.first, blocks.first), last: Math.min(window.last, blocks.last) };
}
