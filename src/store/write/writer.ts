import { pipeline } from "node:stream/promises";
import { BatchBuilder, type EventBatch, sliceBatches, toBatch } from "../../events/batch.ts";
import { firstOutOfOrder, timesOf } from "../../events/block-times.ts";
import type { Block, BlockRange, ReversibleBlock } from "../../events/event.ts";
import { NameTable } from "../../events/name-table.ts";
import { countBlocks, formatRange, gapsIn } from "../../events/ranges.ts";
import { FatalError } from "../../runtime/errors.ts";
import { hasSqlState, type Queryable } from "../connection.ts";
import { type Coverage, eraseRun, lockCoverage, recordRun, selectCoverage } from "../coverage.ts";
import { eventsOf } from "../derived/block-streams.ts";
import { DERIVED_TABLES } from "../derived/index.ts";
import { COPY_EVENTS, encodeEvents } from "../event-row.ts";
import { recordProduction } from "../facts/production.ts";
import { lockBlocks } from "../locks.ts";
import { refuseNewer } from "../migrate.ts";
import { rewindProjections } from "../projections.ts";
import type { Session } from "../session.ts";
import { forgetIds, incarnation, type KnownIds, resolveIds } from "./account-ids.ts";
import { SortedEvents } from "./sorted-events.ts";
import { joinInOrder, requireTimeOrder, TIME_OUT_OF_ORDER } from "./time-order.ts";
import { clearDoubt, DISTRUSTED_SUPPLIER, recordUnchecked } from "./trust.ts";

export interface Written {
  blocks: number;
  events: number;
}

/** Why the store did not take some blocks. Plain data, so that a Worker can pass it on. */
export interface Refusal {
  reason: "distrusted" | "times";
  /** The stored block whose time they do not fit with. */
  storedBlock?: number;
}

/** The same write would be refused again, but the blocks may be sound once they are read anew. */
export class WriteRefused extends FatalError {
  constructor(
    readonly refusal: Refusal,
    range: BlockRange,
  ) {
    const neighbour = refusal.storedBlock ? `, beside that of stored block ${refusal.storedBlock}` : "";
    const cause = refusal.reason === "times" ? `their times do not rise${neighbour}` : "their node is distrusted";
    super(`blocks ${formatRange(range)} are refused: ${cause}`);
  }
}

/** An open transaction in which a range of blocks is one writer's alone. */
interface Claim {
  sql: Queryable;
  coverage: Coverage;
  known: ReadonlyMap<NameTable, KnownIds>;
}

const NOTHING: Written = { blocks: 0, events: 0 };

/**
 * The one write path. A transaction claims a range of blocks, and commits their rows, derived tables and coverage together.
 * So a block is stored once or not at all, however many writers there are and wherever one of them dies.
 */
export class BlockWriter {
  private builder = new BatchBuilder(new NameTable());

  constructor(
    private readonly session: Session,
    private readonly chainId: string,
  ) {}

  /** Stores those of these consecutive blocks that are not stored yet. */
  async write(blocks: readonly Block[], uncheckedSource?: string): Promise<Written> {
    return this.writeBatches([this.batchOf(blocks, uncheckedSource)]);
  }

  async writeBatches(batches: readonly EventBatch[]): Promise<Written> {
    const range = rangeOf(batches);
    if (!joinInOrder(batches)) throw new WriteRefused({ reason: "times" }, range);
    return this.claim(range, batches, (claim) => store(claim, batches, gapsIn(range, claim.coverage.runs)));
  }

  /** The tail's write, which also moves the checkpoint. It does nothing if another tail has moved on, or forked. */
  async append(blocks: readonly Block[], checkpoint: number, uncheckedSource?: string): Promise<Written> {
    const batch = this.batchOf(blocks, uncheckedSource);
    // The parent is claimed too, so that it cannot be forked away meanwhile.
    return this.claim({ first: batch.first - 1, last: batch.last }, [batch], async (claim) => {
      const { sql, coverage } = claim;
      const parent = coverage.reversible.find((block) => block.number === batch.first - 1);
      const link = blocks[0]?.link;
      if (coverage.checkpoint !== checkpoint || (parent && link && parent.id !== link.previous)) {
        await sql`rollback`;
        return NOTHING;
      }
      return store(claim, [batch], gapsIn(batch, coverage.runs), batch.last);
    });
  }

  /** A repair: stores these irreversible blocks in place of what is stored for them. */
  async replace(blocks: readonly Block[]): Promise<void> {
    const batch = this.batchOf(blocks);
    await this.claim(batch, [batch], async (claim) => {
      await rewindProjections(claim.sql, batch.first);
      await erase(claim.sql, batch);
      await claim.sql`update indexer_state set repaired_blocks = repaired_blocks + ${blocks.length}`;
      await store(claim, [batch], [batch]);
    });
  }

  /** Deletes the reversible blocks from `orphan` on, unless another tail already has. */
  async rewind(orphan: ReversibleBlock, tip: number): Promise<void> {
    const range = { first: orphan.number, last: tip };
    await this.claim(range, [], async ({ sql, coverage: { reversible } }) => {
      const unchanged = reversible.some((block) => block.id === orphan.id) && reversible.at(-1)?.number === tip;
      if (unchanged) {
        await erase(sql, range);
        await sql`update indexer_state set checkpoint = least(checkpoint, ${orphan.number - 1})`;
      }
      await sql`commit`;
    });
  }

  private batchOf(blocks: readonly Block[], uncheckedSource?: string): EventBatch {
    if (this.builder.names.full) this.builder = new BatchBuilder(new NameTable());
    const batch = { ...toBatch(blocks, this.builder), uncheckedSource };
    if (firstOutOfOrder(blocks.map(timesOf)) >= 0) throw new WriteRefused({ reason: "times" }, batch);
    return batch;
  }

  /** `work` must end the transaction. */
  private claim<T>(range: BlockRange, batches: readonly EventBatch[], work: (claim: Claim) => Promise<T>): Promise<T> {
    const writing = this.session.run(async (sql) => {
      while (true) {
        const known = new Map<NameTable, KnownIds>();
        for (const { names } of batches) if (!known.has(names)) known.set(names, await resolveIds(sql, names));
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
        const stale = [...known].filter(
          ([, ids]) => (ids.incarnation ?? database.incarnation) !== database.incarnation,
        );
        if (stale.length === 0) return work({ sql, coverage, known });
        for (const [names] of stale) forgetIds(names);
        await sql`rollback`;
      }
    });
    return writing.catch((error) => {
      if (hasSqlState(error, DISTRUSTED_SUPPLIER)) throw new WriteRefused({ reason: "distrusted" }, range);
      if (!hasSqlState(error, TIME_OUT_OF_ORDER)) throw error;
      throw new WriteRefused({ reason: "times", storedBlock: Number(error.message) }, range);
    });
  }
}

async function store(
  { sql, known, coverage }: Claim,
  batches: readonly EventBatch[],
  missing: readonly BlockRange[],
  checkpoint?: number,
): Promise<Written> {
  const doubted = missing.filter((range) => countBlocks(gapsIn(range, coverage.doubted)) < countBlocks([range]));
  for (const range of doubted) await deleteRows(sql, range);
  const runs = missing.map((range) => sliceBatches(batches, range));
  const events = new SortedEvents(runs.flat(), ({ names }) => (known.get(names) as KnownIds).ids);
  if (events.length > 0) await pipeline(encodeEvents(events), await sql.unsafe(COPY_EVENTS).writable());
  // One round trip, commit included: the lock is never held while this thread is busy elsewhere.
  await sql.batch([
    lockCoverage(sql),
    ...(events.length > 0 ? DERIVED_TABLES.flatMap((table) => table.add(sql, events, missing)) : []),
    ...runs.map((run) => requireTimeOrder(sql, run)),
    ...runs.flatMap((run) => [
      ...recordRun(sql, run),
      ...(run[0]?.production.length
        ? recordProduction(
            sql,
            run[0].first,
            run.flatMap(({ production }) => production),
          )
        : []),
      ...sourcesOf(run).map((node) => recordUnchecked(sql, node, rangeOf(run))),
    ]),
    ...doubted.map((range) => clearDoubt(sql, range)),
    ...(checkpoint === undefined ? [] : [sql`update indexer_state set checkpoint = ${checkpoint}`]),
    sql`commit`,
  ]);
  return { blocks: countBlocks(missing), events: events.length };
}

function sourcesOf(batches: readonly EventBatch[]): string[] {
  return [...new Set(batches.flatMap((batch) => batch.uncheckedSource ?? []))];
}

async function erase(sql: Queryable, range: BlockRange): Promise<void> {
  await deleteRows(sql, range);
  await sql.batch(eraseRun(sql, range));
}

async function deleteRows(sql: Queryable, range: BlockRange): Promise<void> {
  await sql.batch([
    lockCoverage(sql),
    ...DERIVED_TABLES.flatMap((table) => table.remove(sql, range)),
    sql`delete from wallet_operation_events where ctid = any(array(select place from ${eventsOf(sql, range)}))`,
  ]);
}

function rangeOf(batches: readonly BlockRange[]): BlockRange {
  const range = { first: batches[0]?.first ?? 0, last: batches.at(-1)?.last ?? 0 };
  if (batches.length > 0 && batches.every(({ first }, index) => first === (batches[index - 1]?.last ?? first - 1) + 1))
    return range;
  throw new RangeError("a write needs one or more consecutive blocks");
}
