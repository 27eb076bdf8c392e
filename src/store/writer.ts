import { pipeline } from "node:stream/promises";
import { FatalError } from "../errors.ts";
import type { Block, BlockRange } from "../events/event.ts";
import { gapsIn } from "../events/ranges.ts";
import { AccountIds, incarnation } from "./accounts.ts";
import { inBlocks } from "./block-events.ts";
import type { Queryable } from "./connection.ts";
import { type Coverage, eraseRun, lockCoverage, type ReversibleBlock, recordRun, selectCoverage } from "./coverage.ts";
import { addDailyRewards, subtractDailyRewards } from "./daily-rewards.ts";
import { COPY_EVENTS, countEvents, encodeEvents } from "./event-rows.ts";
import { addHourlyCounts, subtractHourlyCounts } from "./hourly-counts.ts";
import { lockBlocks } from "./locks.ts";
import { refuseNewer } from "./migrate.ts";
import type { Session } from "./session.ts";

export interface Written {
  blocks: number;
  events: number;
}

type IdOf = (name: string) => number;

const NOTHING: Written = { blocks: 0, events: 0 };

/**
 * The one write path. A transaction claims a range of blocks, and commits their rows, sums and coverage together.
 * So a block is stored once or not at all, however many writers there are and wherever one of them dies.
 */
export class BlockWriter {
  constructor(
    private readonly session: Session,
    private readonly chainId: string,
    private readonly accounts: AccountIds = new AccountIds(),
  ) {}

  /** Stores those of these consecutive blocks that are not stored yet. */
  write(blocks: readonly Block[]): Promise<Written> {
    return this.claim(rangeOf(blocks), blocks, (sql, { runs }, idOf) => store(sql, blocks, runs, idOf));
  }

  /** The tail's write, which also moves the checkpoint. It does nothing if another tail has moved on, or forked. */
  append(blocks: readonly Block[], checkpoint: number): Promise<Written> {
    const { first, last } = rangeOf(blocks);
    // The parent is claimed too, so that it cannot be forked away meanwhile.
    return this.claim({ first: first - 1, last }, blocks, async (sql, coverage, idOf) => {
      const parent = coverage.reversible.find((block) => block.number === first - 1);
      const link = blocks[0]?.link;
      if (coverage.checkpoint !== checkpoint || (parent && link && parent.id !== link.previous)) {
        await sql`rollback`;
        return NOTHING;
      }
      return store(sql, blocks, coverage.runs, idOf, last);
    });
  }

  /** Deletes the reversible blocks from `orphan` on, unless another tail already has. */
  async rewind(orphan: ReversibleBlock, tip: number): Promise<void> {
    const range = { first: orphan.number, last: tip };
    await this.claim(range, [], async (sql, { reversible }) => {
      const unchanged = reversible.some((block) => block.id === orphan.id) && reversible.at(-1)?.number === tip;
      if (unchanged) {
        await erase(sql, range);
        await sql`update indexer_state set checkpoint = least(checkpoint, ${orphan.number - 1})`;
      }
      await sql`commit`;
    });
  }

  /** Opens a transaction in which the range is this writer's alone. `work` must end it. */
  private claim<T>(
    range: BlockRange,
    blocks: readonly Block[],
    work: (sql: Queryable, coverage: Coverage, idOf: IdOf) => Promise<T>,
  ): Promise<T> {
    return this.session.run(async (sql) => {
      while (true) {
        const { ids, incarnation: learnedIn } = await this.accounts.resolve(sql, blocks);
        const [, , [coverage], [database]] = await sql.batch([
          sql`begin`,
          lockBlocks(sql, range),
          selectCoverage(sql),
          sql<[{ incarnation: string; version: number }]>`
            select ${incarnation(sql)} as incarnation, max(version)::integer as version from schema_version`,
        ]);
        refuseNewer(database.version);
        if (coverage.chainId !== this.chainId) {
          throw new FatalError(`the database no longer holds chain ${this.chainId}: it was replaced while in use`);
        }
        if (learnedIn === undefined || learnedIn === database.incarnation) {
          return work(sql, coverage, (name) => ids.get(name) as number);
        }
        this.accounts.forget();
        await sql`rollback`;
      }
    });
  }
}

async function store(
  sql: Queryable,
  blocks: readonly Block[],
  stored: readonly BlockRange[],
  idOf: IdOf,
  checkpoint?: number,
): Promise<Written> {
  const range = rangeOf(blocks);
  const runs = gapsIn(range, stored).map((gap) => blocks.slice(gap.first - range.first, gap.last - range.first + 1));
  const missing = runs.flat();
  const events = countEvents(missing);
  if (events > 0) {
    const rows = encodeEvents(missing, idOf);
    await pipeline([rows], await sql.unsafe(COPY_EVENTS).writable());
  }
  // One round trip, commit included: the shared rows are never held while this thread is busy elsewhere.
  await sql.batch([
    addDailyRewards(sql, missing, idOf),
    addHourlyCounts(sql, missing),
    lockCoverage(sql),
    ...runs.flatMap((run) => recordRun(sql, run)),
    ...(checkpoint === undefined ? [] : [sql`update indexer_state set checkpoint = ${checkpoint}`]),
    sql`commit`,
  ]);
  return { blocks: missing.length, events };
}

// Shared rows in the order that `store` takes them.
async function erase(sql: Queryable, range: BlockRange): Promise<void> {
  await subtractDailyRewards(sql, range);
  await subtractHourlyCounts(sql, range);
  await sql.batch([
    sql`delete from wallet_operation_events e where ${inBlocks(sql, range)}`,
    lockCoverage(sql),
    ...eraseRun(sql, range),
  ]);
}

function rangeOf(blocks: readonly Block[]): BlockRange {
  const first = blocks[0]?.number;
  if (first === undefined || blocks.some((block, index) => block.number !== first + index)) {
    throw new RangeError("a write needs one or more consecutive blocks");
  }
  return { first, last: first + blocks.length - 1 };
}
