import type { ChainNode } from "../chain/node.ts";
import type { BlockRange } from "../events/event.ts";
import { formatRanges } from "../events/ranges.ts";
import type { Queryable } from "../store/connection.ts";
import { readCoverage } from "../store/coverage.ts";
import { distrustNode, doubtBlock } from "../store/trust.ts";
import type { Refusal } from "../store/writer.ts";
import type { Ingestion } from "./prepare.ts";

/** Keeps what this process has found out about its nodes, and what the database knows of them, the same. */
export class NodeTrust {
  private readonly recorded = new Set<string>();
  private readonly reloaded = new Set<number>();

  constructor(
    private readonly ingestion: Ingestion,
    private readonly warn: (message: string) => void,
  ) {}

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
    await this.query((sql) => doubtBlock(sql, storedBlock));
    this.onDoubt([{ first: storedBlock, last: storedBlock }], "the stored time does not fit the blocks beside it");
  }

  private onDoubt(ranges: BlockRange[], cause: string): void {
    this.warn(`loading blocks ${formatRanges(ranges)} again, and not serving them meanwhile: ${cause}`);
  }

  private query<T>(work: (sql: Queryable) => Promise<T>): Promise<T> {
    return this.ingestion.retry.run(() => this.ingestion.session.run(work));
  }
}
