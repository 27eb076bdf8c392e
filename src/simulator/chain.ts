import { type BlockHeader, type BlockReplies, blockId, type Content, parseTime, renderBlock } from "./blocks.ts";

/** Not mainnet's id, so that a database of real blocks refuses simulated ones, and the other way round. */
export const SIMULATED_CHAIN_ID = "5".repeat(64);
export const GENESIS_TIME = Date.UTC(2020, 6, 4) / 1000;
const BLOCK_INTERVAL_MS = 3000;

export interface ChainOptions {
  /** A number, or a clock that gives it. */
  head: number | (() => number);
  /** Real blocks, from block 1, that come before the made-up ones. */
  recording?: readonly BlockReplies[];
  /** Must depend on its arguments alone. `branch` is 0 until a fork replaces the block. */
  content?: (number: number, branch: number) => Content;
  timeOf?: (number: number) => number;
  /** How far the irreversible block trails the head. */
  reversibleBlocks?: number;
  /** The node's history plugin. rocksdb, the default, lists no operations of a reversible block. */
  history?: "rocksdb" | "chainbase";
  chainId?: string;
}

/** A deterministic chain. Blocks are made when asked for, so its length costs nothing. */
export class SimulatedChain {
  readonly chainId: string;
  reversibleBlocks: number;
  private clock: () => number;
  private lastHead: number;
  private movedAt = Number.NEGATIVE_INFINITY;
  /** The first block that each fork replaced. */
  private readonly forks: number[] = [];

  constructor(private readonly options: ChainOptions) {
    const { head } = options;
    this.clock = typeof head === "number" ? () => head : head;
    this.lastHead = this.clock();
    this.chainId = options.chainId ?? SIMULATED_CHAIN_ID;
    this.reversibleBlocks = options.reversibleBlocks ?? 0;
  }

  get head(): number {
    return this.noteHead();
  }

  set head(head: number) {
    this.clock = () => head;
    this.noteHead();
  }

  /** Whether the head has not moved for 3 seconds, or never has. */
  get standsStill(): boolean {
    this.noteHead();
    return Date.now() - this.movedAt >= BLOCK_INTERVAL_MS;
  }

  get irreversible(): number {
    return Math.max(0, this.head - this.reversibleBlocks);
  }

  /** The last block that `get_ops_in_block` gives. */
  get lastListed(): number {
    return this.options.history === "chainbase" ? this.head : this.irreversible;
  }

  /** Replaces this block and all after it. */
  fork(first: number): void {
    this.forks.push(first);
  }

  replies(number: number): BlockReplies | undefined {
    if (!(number >= 1 && number <= this.head)) return undefined;
    return (
      this.options.recording?.[number - 1] ??
      renderBlock(this.header(number), this.header(number - 1), this.contentOf(number))
    );
  }

  header(number: number): BlockHeader {
    const recorded = this.options.recording?.[number - 1]?.block;
    if (recorded) return { number, id: recorded.block_id, time: parseTime(recorded.timestamp) };
    const id = number === 0 ? "0".repeat(40) : blockId(number, this.branchOf(number));
    return { number, id, time: this.timeOf(number) };
  }

  protected timeOf(number: number): number {
    return this.options.timeOf?.(number) ?? GENESIS_TIME + 3 * number;
  }

  protected contentOf(number: number): Content {
    return this.options.content?.(number, this.branchOf(number)) ?? {};
  }

  protected branchOf(number: number): number {
    return this.forks.findLastIndex((first) => first <= number) + 1;
  }

  private noteHead(): number {
    const head = this.clock();
    if (head !== this.lastHead) [this.lastHead, this.movedAt] = [head, Date.now()];
    return head;
  }
}
