import { readFileSync } from "node:fs";
import type { BenchDatabase } from "../support/cluster.ts";

const STAGES = ["history", "seal", "ledger"] as const;
type Stage = (typeof STAGES)[number];
type Look = Record<Stage | "seconds", number>;

/** Notes how far a load is, and what PostgreSQL holds. It prints each tenth, since a run takes long. */
export class Watch {
  postgresMegabytes = 0;
  private readonly looks: Look[] = [];
  private readonly watching: Promise<void>;
  private isOver = false;

  constructor(
    private readonly database: BenchDatabase,
    private readonly blocks: number,
  ) {
    this.watching = this.watch();
  }

  async stop(): Promise<void> {
    this.isOver = true;
    await this.watching;
  }

  /** In blocks a second. */
  lastTenth(stage: Stage): number {
    const [start, end] = [0.9, 1].map((part) => this.looks.findIndex((look) => look[stage] >= part * this.blocks));
    const [from, to] = [this.looks[start - 1], this.looks[end]];
    return (to[stage] - from[stage]) / (to.seconds - from.seconds);
  }

  private async watch(): Promise<void> {
    const startedAt = performance.now();
    for (let [tenths, isLast] = [0, false]; !isLast; await Bun.sleep(250)) {
      isLast = this.isOver;
      const [{ pids, buffers, ...heights }] = await this.database.sql`
        select (select coalesce(sum(last_block - first_block + 1), 0)::integer from block_runs) as history,
          (select height from projections where name = 'seal') as seal, (select height from projections where name = 'ledger') as ledger,
          array(select pid from pg_stat_activity) as pids, pg_size_bytes(current_setting('shared_buffers'))::float8 as buffers`;
      const look = { ...heights, seconds: (performance.now() - startedAt) / 1000 } as Look;
      this.looks.push(look);
      const bytes = pids.reduce((sum: number, pid: number) => sum + privateBytesOf(pid), buffers);
      this.postgresMegabytes = Math.max(this.postgresMegabytes, bytes / 1e6);
      if (10 * look.ledger < (tenths + 1) * this.blocks) continue;
      tenths = Math.floor((10 * look.ledger) / this.blocks);
      console.log(
        `    after ${Math.round(look.seconds)} s: ${STAGES.map((stage) => `${stage} ${look[stage]}`).join(", ")}`,
      );
    }
  }
}

function privateBytesOf(pid: number): number {
  try {
    return 1024 * Number(/RssAnon:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0);
  } catch {
    return 0;
  }
}
