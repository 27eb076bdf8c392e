import type { BlockRange } from "../../events/event.ts";
import { contains, gapsIn } from "../../events/ranges.ts";
import type { Queryable } from "../../store/connection.ts";
import { readCoverage } from "../../store/coverage.ts";
import { readLeases, releaseLease, renewLeases, takeLease } from "../../store/write/leases.ts";
import type { Written } from "../../store/write/writer.ts";
import type { Ingestion } from "../prepare.ts";
import { nextShard, type Shard, shardsPerLease } from "./plan.ts";

const SET_ASIDE_MS = 500;

export interface LeasedShard extends Shard {
  owner: string;
  /** Aborts when another loader has taken the shard over. */
  lost: AbortController;
}

/** This process's share of a load: which shards it holds, and what is left. */
export class Shards {
  /** What was not stored at the last look, by anyone. */
  missing: BlockRange[];
  private readonly held = new Set<LeasedShard>();
  private readonly startedAt = Date.now();
  private setAside: (BlockRange & { until: number })[] = [];

  constructor(
    private readonly ingestion: Ingestion,
    public range: BlockRange,
    private readonly size: number,
    private readonly oldestFirst = false,
  ) {
    this.missing = [range];
  }

  /** Whether this process has blocks to get from the nodes, rather than only other loaders to wait for. */
  get busy(): boolean {
    const stillMissing = (aside: BlockRange): boolean => this.missing.some((gap) => contains(gap, aside.first));
    return this.held.size > 0 || this.setAside.some(stillMissing);
  }

  /** Undefined while nothing up to `irreversible` is free. */
  take(irreversible: number, stored: Written): Promise<LeasedShard | undefined> {
    return this.query(async (sql) => {
      while (true) {
        // Leases first: a shard that is finished meanwhile then shows in one or the other.
        const leases = await readLeases(sql);
        const { runs, checkpoint } = await readCoverage(sql);
        this.missing = gapsIn(this.range, runs);
        const window = runs.find((run) => contains(run, checkpoint)) ?? runs[0];
        const waiting = this.setAside.filter((aside) => aside.until > Date.now());
        const range = { first: this.range.first, last: Math.min(this.range.last, irreversible) };
        const count = shardsPerLease(stored, (Date.now() - this.startedAt + 1) / 1000, this.size);
        // A node that lacks a long stretch is probably pruned, and has the newest blocks.
        const pruned = this.setAside.some((aside) => aside.last - aside.first + 1 >= this.size);
        const usualStart = this.oldestFirst ? 0 : (window?.first ?? 0);
        const windowStart = pruned ? range.last + 1 : usualStart;
        const shard = nextShard(range, [...runs, ...leases, ...waiting, ...this.held], windowStart, this.size, count);
        if (!shard) return undefined;
        const leased = { ...shard, owner: crypto.randomUUID(), lost: new AbortController() };
        if (!(await takeLease(sql, leased.owner, shard))) continue;
        this.setAside = this.setAside.filter((aside) => !contains(shard, aside.first));
        this.held.add(leased);
        return leased;
      }
    });
  }

  /** Blocks that no node had are tried again later: the more of them, the later, so that they never crowd out the rest. */
  async release(shard: LeasedShard, unsupplied: readonly BlockRange[]): Promise<void> {
    for (const range of unsupplied) {
      this.setAside.push({ ...range, until: Date.now() + SET_ASIDE_MS * (this.setAside.length + 1) });
    }
    this.held.delete(shard);
    // A lease that cannot be given back runs out by itself.
    await this.ingestion.session.run((sql) => releaseLease(sql, shard.owner)).catch(() => {});
  }

  /** Keeps the leases alive, and looks at what is left. */
  refresh(): Promise<void> {
    return this.query(async (sql) => {
      const held = [...this.held];
      const renewed = await renewLeases(
        sql,
        held.map((shard) => shard.owner),
      );
      for (const shard of held) if (!renewed.includes(shard.owner)) shard.lost.abort();
      this.missing = gapsIn(this.range, (await readCoverage(sql)).runs);
    });
  }

  private query<T>(work: (sql: Queryable) => Promise<T>): Promise<T> {
    return this.ingestion.retry.run(() => this.ingestion.session.run(work));
  }
}
