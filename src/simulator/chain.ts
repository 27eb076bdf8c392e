import { type BlockHeader, type BlockReplies, blockId, type Content, parseTime, renderBlock } from "./blocks.ts";

/** Not mainnet's id, so that a database of real blocks refuses simulated ones, and the other way round. */
export const SIMULATED_CHAIN_ID = "5".repeat(64);
export const GENESIS_TIME = Date.UTC(2020, 6, 4) / 1000;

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
  chainId?: string;
}

/** A deterministic chain. Blocks are made when asked for, so its length costs nothing. */
export class SimulatedChain {
  readonly chainId: string;
  reversibleBlocks: number;
  private clock: () => number;
  /** The first block that each fork replaced. */
  private readonly forks: number[] = [];

  constructor(private readonly options: ChainOptions) {
    const { head } = options;
    this.clock = typeof head === "number" ? () => head : head;
    this.chainId = options.chainId ?? SIMULATED_CHAIN_ID;
    this.reversibleBlocks = options.reversibleBlocks ?? 0;
  }

  get head(): number {
    return this.clock();
  }

  set head(head: number) {
    this.clock = () => head;
  }

  get irreversible(): number {
    return Math.max(0, this.head - this.reversibleBlocks);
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
}
