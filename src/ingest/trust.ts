import type { BlockRange } from "../events/event.ts";
import { formatRanges } from "../events/ranges.ts";
import type { ChainNode } from "../node/pool/node.ts";
import type { Queryable } from "../store/connection.ts";
import { readCoverage } from "../store/coverage.ts";
import { adoptUnknownBlocks, distrustNode, doubtBlocks } from "../store/write/trust.ts";
import type { Refusal } from "../store/write/writer.ts";
import type { Ingestion } from "./prepare.ts";

const MAX_REACH_BLOCKS = 2 ** 16;

/** Keeps what this process has found out about its nodes, and what the database knows of them, the same. */
export class NodeTrust {
  private readonly recorded = new Set<string>();
  private readonly reloaded = new Set<number>();

  constructor(private readonly ingestion: Ingestion) {}

  /** For a loader's start. Blocks of unknown origin are put down to its nodes, and doubted if one of those is distrusted. */
  async start(): Promise<void> {
    const { nodes } = this.ingestion;
    const names = nodes.map((node) => node.endpoint.name);
    await this.query((sql) => adoptUnknownBlocks(sql, names));
    const { distrusted } = await this.query(readCoverage);
    for (const node of nodes) {
      node.distrusted ||= distrusted.includes(node.endpoint.name);
      await this.record(node);
    }
  }

  /** Takes over what earlier runs and other processes have found. */
  learn(distrusted: readonly string[]): void {
    for (const name of distrusted) this.recorded.add(name);
    for (const node of this.ingestion.nodes) node.distrusted ||= this.recorded.has(node.endpoint.name);
  }

  /** If the node has just been caught, what it supplied is no longer served, and counts as missing. */
  async record({ distrusted, endpoint: { name } }: ChainNode): Promise<void> {
    if (!distrusted || this.recorded.has(name)) return;
    const ranges = await this.query((sql) => distrustNode(sql, name));
    this.recorded.add(name);
    if (ranges.length > 0) this.onDoubt(ranges, `node ${name} supplied them, and its history is not to be trusted`);
  }

  /** Sees to it that reading the refused blocks again does not end the same way. */
  async settle({ reason, storedBlock }: Refusal): Promise<void> {
    if (reason === "distrusted") return this.learn((await this.query(readCoverage)).distrusted);
    const readWithCare = this.ingestion.nodes.every((node) => node.timesInDoubt);
    for (const node of this.ingestion.nodes) node.timesInDoubt = true;
    // The new blocks fit their neighbours as the node has them, so the stored one may be what is wrong.
    if (!readWithCare || storedBlock === undefined || this.reloaded.has(storedBlock)) return;
    this.reloaded.add(storedBlock);
    // Twice as far each time, since a whole stretch may be wrong.
    const reach = Math.min(2 ** (this.reloaded.size - 1), MAX_REACH_BLOCKS) - 1;
    const range = { first: Math.max(1, storedBlock - reach), last: storedBlock + reach };
    this.onDoubt(await this.query((sql) => doubtBlocks(sql, range)), "a stored time does not fit the blocks beside it");
  }

  private onDoubt(ranges: BlockRange[], cause: string): void {
    this.ingestion.log.warn(`loading blocks ${formatRanges(ranges)} again, and not serving them meanwhile: ${cause}`);
  }

  private query<T>(work: (sql: Queryable) => Promise<T>): Promise<T> {
    return this.ingestion.retry.run(() => this.ingestion.session.run(work));
  }
}
