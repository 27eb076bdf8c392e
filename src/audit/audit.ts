import type { BlockSource } from "../chain/block-source.ts";
import type { Block, BlockRange } from "../events/event.ts";
import { countBlocks } from "../events/ranges.ts";
import type { Logger } from "../log.ts";
import { readStoredBlocks } from "../store/block-events.ts";
import type { Queryable } from "../store/connection.ts";
import { checkBlockKeys, findWrongSums, mendSums, SUM_TABLES } from "../store/consistency.ts";
import type { BlockWriter } from "../store/writer.ts";
import { describeDifference, withStoredMemos } from "./compare.ts";

const LOG_EVERY_MS = 10_000;

export interface AuditTools {
  query<T>(work: (sql: Queryable) => Promise<T>): Promise<T>;
  replace: BlockWriter["replace"];
  source: BlockSource;
  log: Logger;
}

/** Compares the store with a node and with itself. With `repair`, it mends what it finds. */
export class Audit {
  readonly found = { checked_blocks: 0, wrong_blocks: 0, wrong_sums: 0, missing_keys: 0 };

  constructor(
    private readonly tools: AuditTools,
    private readonly repair: boolean,
  ) {}

  /** Comes first: a row that has no key cannot be found by its block. */
  async checkKeys(): Promise<void> {
    const count = await this.tools.query((sql) => checkBlockKeys(sql, this.repair));
    this.found.missing_keys = count;
    if (count > 0) this.tools.log.warn(`block_keys lacks ${count} keys of stored events`);
  }

  async checkBlocks(pieces: Iterable<BlockRange>): Promise<void> {
    const { query, source, log } = this.tools;
    let loggedAt = Date.now();
    for (const piece of pieces) {
      const stored = await query((sql) => readStoredBlocks(sql, piece));
      const differences = (blocks: Block[]) =>
        blocks.map((block, index) => describeDifference(stored[index] as Block, block));
      const read = async (verify: boolean): Promise<Block[]> =>
        (await source.read(piece, verify)).map((block, index) => withStoredMemos(stored[index] as Block, block));
      // Before a node's word counts against the store, it is checked in every way that there is.
      if (differences(await read(false)).some(Boolean)) {
        const blocks = await read(true);
        await this.settle(blocks, differences(blocks));
      }
      this.found.checked_blocks += countBlocks([piece]);
      if (Date.now() - loggedAt < LOG_EVERY_MS) continue;
      loggedAt = Date.now();
      log.info({ block: piece.last, ...this.found }, "auditing");
    }
  }

  /** Comes last: replacing a damaged row takes the damaged amount out of its sum. */
  async checkSums(): Promise<void> {
    const { query, log } = this.tools;
    for (const table of SUM_TABLES) {
      const { count, examples, keys } = await query((sql) => findWrongSums(sql, table));
      if (count === 0) continue;
      this.found.wrong_sums += count;
      log.warn(`${count} rows of ${table.name} differ from their events, such as: ${examples.join("; ")}`);
      if (this.repair) await query((sql) => mendSums(sql, table, keys));
    }
  }

  private async settle(blocks: Block[], differences: (string | undefined)[]): Promise<void> {
    for (const [index, block] of blocks.entries()) {
      if (!differences[index]) continue;
      this.found.wrong_blocks++;
      this.tools.log.warn(`block ${block.number} differs from the node's: ${differences[index]}`);
      if (this.repair) await this.tools.replace([block]);
    }
  }
}
