import type { Tail } from "../ingest/tail/tail.ts";
import { type ListenAddress, type Listener, listen } from "../runtime/listen.ts";
import type { MigrationListener, MigrationState } from "../store/migrate.ts";

const MIGRATION_WORDS: Record<MigrationState, string | undefined> = {
  waiting: "waiting for another process to finish migrating the database",
  migrating: "migrating the database",
  done: undefined,
  failed: undefined,
};

/** Answers 200 while the tail or a migration gets somewhere, and 503 with the likely cause once neither does. */
export class Liveness implements AsyncDisposable {
  /** Undefined until the database is open, which for an embedded one includes its migration. */
  tail: Tail | undefined;
  /** With no node there is no tail, and nothing that could stall. */
  expectsTail = true;
  private readonly listener: Listener | null;
  private migration: string | undefined;
  private countsFrom = performance.now();

  constructor(
    address: ListenAddress | null,
    private readonly maxStallMs: number,
  ) {
    this.listener = address && listen(address, "INDEXER_HEALTH_ADDR", () => this.answer());
  }

  get url(): string | undefined {
    return this.listener?.url;
  }

  /** A restart would only begin a migration again, so its time is no stall. One that fails earns no time. */
  readonly onMigration: MigrationListener = (state) => {
    if (state === "done") this.countsFrom = performance.now();
    this.migration = MIGRATION_WORDS[state];
  };

  private answer(): Response {
    const { tail, migration } = this;
    const { indexedBlock = 0, targetBlock = 0, headBlock = 0, stalledMs = Infinity } = tail?.progress ?? {};
    const idleMs =
      migration || !this.expectsTail ? 0 : Math.min(stalledMs, Math.round(performance.now() - this.countsFrom));
    const ok = idleMs <= this.maxStallMs;
    const stall = tail ? "stalled: the node offers no new block" : "stalled: the database is not ready";
    const report = {
      ok,
      indexed_block: indexedBlock,
      target_block: targetBlock,
      head_block: headBlock,
      ms_since_progress: idleMs,
      migration,
      problem: migration ? undefined : (tail?.problem ?? (ok ? undefined : stall)),
    };
    return Response.json(report, { status: ok ? 200 : 503 });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.listener?.[Symbol.asyncDispose]();
  }
}
