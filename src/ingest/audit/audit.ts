import type { Block, BlockRange } from "../../events/event.ts";
import { countBlocks } from "../../events/ranges.ts";
import type { BlockSource } from "../../node/pool/block-source.ts";
import type { Logger } from "../../runtime/log.ts";
import type { Queryable } from "../../store/connection.ts";
import { revise } from "../../store/coverage.ts";
import { DERIVED_TABLES } from "../../store/derived/index.ts";
import { readStoredBlocks } from "../../store/read/blocks.ts";
import type { BlockWriter } from "../../store/write/writer.ts";
import { describeDifference, withStoredMemos } from "./compare.ts";

const LOG_EVERY_MS = 10_000;
const LONGEST_STRETCH = 5000;

export interface AuditTools {
  query<T>(work: (sql: Queryable) => Promise<T>): Promise<T>;
  replace: BlockWriter["replace"];
  source: BlockSource;
  log: Logger;
}

/** Compares the store with a node and with itself. With `repair`, it mends what it finds. */
export class Audit {
  readonly found = { checked_blocks: 0, wrong_blocks: 0, wrong_sums: 0 };
  private stretch: Block[] = [];

  constructor(
    private readonly tools: AuditTools,
    private readonly repair: boolean,
  ) {}

  /** Comes first: a block's rows are found, and taken out of their sums, through these tables. */
  async checkDerivedTables(): Promise<void> {
    const { query, log } = this.tools;
    for (const table of DERIVED_TABLES) {
      const { count, examples } = await query((sql) => table.verify(sql, this.repair));
      if (this.repair && count > 0) await query(revise);
      this.found.wrong_sums += count;
      if (count > 0)
        log.warn(`${count} rows of ${table.name} differ from their events, such as: ${examples.join("; ")}`);
    }
  }

  async checkBlocks(pieces: Iterable<BlockRange>): Promise<void> {
    const { query, source, log } = this.tools;
    let loggedAt = Date.now();
    for (const piece of pieces) {
      const stored = await query((sql) => readStoredBlocks(sql, piece));
      const wrongIn = (blocks: Block[]): Block[] =>
        blocks
          .map((block, index) => withStoredMemos(stored[index] as Block, block))
          .filter((block) => describeDifference(stored[block.number - piece.first] as Block, block));
      const wrong = wrongIn(await source.read(piece));
      for (const block of wrong) {
        const difference = describeDifference(stored[block.number - piece.first] as Block, block);
        log.warn(`block ${block.number} differs from the node's: ${difference}`);
      }
      this.found.wrong_blocks += wrong.length;
      // Before a node's word replaces the store's, it is checked in every way that there is.
      if (this.repair && wrong.length > 0)
        for (const block of wrongIn(await source.read(piece, true))) await this.mend(block);
      this.found.checked_blocks += countBlocks([piece]);
      if (Date.now() - loggedAt < LOG_EVERY_MS) continue;
      loggedAt = Date.now();
      log.info({ block: piece.last, ...this.found }, "auditing");
    }
    await this.replaceStretch();
  }

  /** Wrong blocks in a row are replaced together: one alone may not fit between its neighbours' wrong times. */
  private async mend(block: Block): Promise<void> {
    if (this.stretch.at(-1)?.number !== block.number - 1 || this.stretch.length === LONGEST_STRETCH)
      await this.replaceStretch();
    this.stretch.push(block);
  }

  private async replaceStretch(): Promise<void> {
    if (this.stretch.length > 0) await this.tools.replace(this.stretch.splice(0));
  }
}
