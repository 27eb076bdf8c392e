import { PassingError } from "../../runtime/errors.ts";
import type { Abortable } from "../../runtime/waiting.ts";
import { type DatabaseAddress, openPool, type Pool, type Queryable } from "../connection.ts";
import { COVERAGE_CHANNEL } from "../coverage.ts";
import { readSchemaVersion, SCHEMA_VERSION } from "../migrate.ts";
import { ExpressLane } from "./express-lane.ts";
import { FOR_SNAPSHOTS, FOR_STATEMENTS, Gathering } from "./gathering.ts";
import { readTip, type Tip } from "./window.ts";

const SCHEMA_CHECK_MS = 1000;
/** A smaller pool has no connection to spare. */
const LEAST_FOR_LANE = 4;

export interface ReaderOptions {
  maxConnections: number;
  statementTimeoutMs: number;
  /** Called after each read that worked. */
  onAnswer?(): void;
}

/** The read-only side of the store. */
export class Reader {
  private readonly pool: Pool;
  private readonly lanePool: Pool | undefined;
  private readonly lane = new ExpressLane();
  private readonly snapshotLane = new ExpressLane(undefined, 5);
  private readonly gathering = new Gathering(FOR_STATEMENTS);
  private readonly snapshotGathering = new Gathering(FOR_SNAPSHOTS);
  private schemaCheckedAt = 0;

  constructor(
    address: DatabaseAddress,
    private readonly options: ReaderOptions,
  ) {
    const { maxConnections, statementTimeoutMs } = options;
    const settings = {
      queryTimeoutMs: statementTimeoutMs + 1000,
      session: {
        application_name: "wallet-api",
        default_transaction_read_only: "on",
        statement_timeout: statementTimeoutMs,
        // Each query has one good plan. Planning it anew costs more than running it,
        // and statistics from when the tables were small must not turn it into a scan.
        plan_cache_mode: "force_generic_plan",
        enable_seqscan: "off",
        enable_bitmapscan: "off",
        max_parallel_workers_per_gather: 0,
      },
    };
    if (maxConnections >= LEAST_FOR_LANE) this.lanePool = openPool(address, { ...settings, max: 1 });
    this.pool = openPool(address, { ...settings, max: maxConnections - (this.lanePool ? 1 : 0) });
  }

  /** Runs the work on one snapshot, in which the window and everything read from it agree. */
  async snapshot<T>(work: (sql: Queryable, window: Tip) => Promise<T>, signal?: AbortSignal): Promise<T> {
    const { result } = await this.checked(async () => {
      const transaction = this.pool.begin("isolation level repeatable read", (sql) =>
        cancelledBy(signal, sql, async () => {
          const window = await readTip(sql);
          signal?.throwIfAborted();
          return { result: await work(sql, window) };
        }),
      );
      return await (signal ? transaction.signal(signal) : transaction);
    });
    return result;
  }

  /** For a single statement, which needs no transaction. One that may be cancelled has its connection to itself. */
  read<T>(work: (sql: Queryable) => Promise<T>, signal?: AbortSignal): Promise<T> {
    return this.checked(() => (signal ? this.readAlone(work, signal) : work(this.pool)));
  }

  /**
   * For a question that reads a few hundred rows at most. Under load, those with one key share the first one's `work`,
   * which then runs to its end, wanted or not.
   */
  readQuick<Question, Answer>(
    key: string,
    question: Question,
    work: (sql: Queryable, questions: Question[]) => Promise<Answer[]>,
    asker?: Abortable,
  ): Promise<Answer> {
    return this.lane.run(async (inLane) =>
      inLane
        ? this.gathering.ask(key, question, (all) => this.checked(() => work(this.lanePool ?? this.pool, all)))
        : ((await this.read((sql) => work(sql, [question]), asker?.signal))[0] as Answer),
    );
  }

  /** The same for questions that need a snapshot. */
  snapshotQuick<Question, Answer>(
    key: string,
    question: Question,
    work: (sql: Queryable, window: Tip, questions: Question[]) => Promise<Answer[]>,
    asker?: Abortable,
  ): Promise<Answer> {
    const read = (all: Question[], signal?: AbortSignal) => this.snapshot((sql, tip) => work(sql, tip, all), signal);
    return this.snapshotLane.run(async (inLane) =>
      inLane ? this.snapshotGathering.ask(key, question, read) : ((await read([question], asker?.signal))[0] as Answer),
    );
  }

  /** PostgreSQL cancels whatever a connection is running, which on a shared one may be another client's statement. */
  private async readAlone<T>(work: (sql: Queryable) => Promise<T>, signal: AbortSignal): Promise<T> {
    using sql = await this.pool.reserve().signal(signal);
    return await cancelledBy(signal, sql, () => work(sql));
  }

  private async checked<T>(work: () => Promise<T>): Promise<T> {
    if (Date.now() - this.schemaCheckedAt > SCHEMA_CHECK_MS) await this.checkSchema();
    const result = await work();
    this.options.onAnswer?.();
    return result;
  }

  /** Calls back after each commit that changes which blocks are stored, for as long as `listening` is true. */
  onCoverageChange(changed: () => void): { listening: boolean } & Disposable {
    const state = {
      listening: false,
      [Symbol.dispose]: () => void request.then((listener) => listener.unlisten()).catch(() => {}),
    };
    const setListening = (listening: boolean) => (): void => {
      state.listening = listening;
      changed();
    };
    const request = this.pool.listen(COVERAGE_CHANNEL, changed, setListening(true), setListening(false));
    // A standby refuses.
    request.catch(() => {});
    return state;
  }

  /** Fails unless the schema is the one that this program's queries were written for. */
  async checkSchema(): Promise<void> {
    const version = await readSchemaVersion(this.pool);
    if (version < SCHEMA_VERSION) {
      const problem = `the database schema is version ${version}, not ${SCHEMA_VERSION}: start the indexer or run migrate`;
      throw new PassingError(problem, "old-schema");
    }
    this.schemaCheckedAt = Date.now();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all([this.pool.end({ timeout: 1 }), this.lanePool?.end({ timeout: 1 })]);
  }
}

async function cancelledBy<T>(
  signal: AbortSignal | undefined,
  sql: { cancel(): Promise<void> },
  work: () => Promise<T>,
): Promise<T> {
  signal?.throwIfAborted();
  const cancel = (): void => void sql.cancel();
  signal?.addEventListener("abort", cancel);
  try {
    return await work();
  } finally {
    signal?.removeEventListener("abort", cancel);
  }
}
