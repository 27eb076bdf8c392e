import { countBlocks } from "../../events/ranges.ts";
import { readMigrations, SCHEMA_VERSION } from "../../store/migrate.ts";
import { countEvents } from "../../store/read/event-counts.ts";
import { readOverview, readTableSizes } from "../../store/read/overview.ts";
import type { Reader } from "../../store/read/reader.ts";
import type { Completeness } from "../completeness.ts";
import { servedRange } from "./blocks.ts";
import { bulkSnapshot } from "./bulk.ts";

const MAX_RANGES = 1000;

/** What the database holds, and what it lacks. */
export class IndexState {
  constructor(
    private readonly reader: Reader,
    private readonly completeness: Completeness,
  ) {}

  window(signal: AbortSignal) {
    return this.reader.snapshot(async (_, window) => window, signal);
  }

  async coverage(signal: AbortSignal) {
    const { runs, gaps, ...overview } = await this.reader.snapshot(readOverview, signal);
    const counts = { storedBlocks: countBlocks(runs), missingBlocks: countBlocks(gaps) };
    return { ...overview, ...counts, runs: runs.slice(0, MAX_RANGES), gaps: gaps.slice(0, MAX_RANGES) };
  }

  eventCount({ from, to }: { from?: number; to?: number }, signal: AbortSignal) {
    return bulkSnapshot(
      this.reader,
      async (sql, window) => {
        if (window.last === 0) this.completeness.requireStart(window);
        const range = servedRange(
          this.completeness,
          window,
          from ?? window.first,
          to ?? Math.max(window.last, from ?? 0),
        );
        return { range, events: await countEvents(sql, range) };
      },
      signal,
    );
  }

  tableSizes(signal: AbortSignal) {
    return this.reader.snapshot(readTableSizes, signal);
  }

  async migrations(signal: AbortSignal) {
    return { applied: await this.reader.snapshot(readMigrations, signal), expectedVersion: SCHEMA_VERSION };
  }
}
