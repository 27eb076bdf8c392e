import { firstOutOfOrder, type Times, timesOf } from "../events/block-times.ts";
import { DecodeError, decodeOperations } from "../events/decode.ts";
import type { Block, BlockRange } from "../events/event.ts";
import { productionOf } from "../events/production.ts";
import { blockNumbers } from "../events/ranges.ts";
import { type Transactions, transactionsOf, undouble } from "./checks/doubled.ts";
import { type CheckedReply, checkReply } from "./checks/reply.ts";
import { type BlockFacts, checkSigned } from "./checks/signed.ts";
import type { Endpoint } from "./rpc/endpoint.ts";
import { type Fault, type FaultKind, NodeError } from "./rpc/fault.ts";
import { requestForOperations } from "./rpc/requests.ts";
import { RpcClient } from "./rpc/rpc.ts";

const ABOUT_A_BLOCK: readonly FaultKind[] = ["unavailable", "undecodable", "bad-reply", "too-large", "unsupported"];

/** What to ask of a node. Orders and reports are plain data, so the asking can happen in a Worker. */
export interface BatchOrder {
  endpoint: Endpoint;
  range: BlockRange;
  timeoutMs: number;
  /** Which blocks to compare with `get_block`, besides those that look wrong. "strict" is all, and fails without it. */
  verify: "strict" | "all" | "one" | "none";
  /** Also reads the blocks on either side, so that a wrong time at an end of the range shows. */
  withNeighbours?: boolean;
}

export interface BatchReport {
  asked: number;
  delivered: number;
  requests: number;
  bytes: number;
  elapsedMs: number;
  undoubled: number[];
  verifiedBlocks: number;
  verifiedTransfers: number;
  /** Blocks that were to be verified, but for which the node had no `get_block`. */
  unverifiable: number;
  /** The node's times do not rise. */
  disordered: boolean;
  fault?: Fault;
  /** Set when the fault is with the blocks after those delivered, not with the request: the last of them. */
  lacksThrough?: number;
}

export interface BatchResult {
  /** The blocks from the start of the range up to the first that could not be trusted. */
  blocks: Block[];
  report: BatchReport;
}

export function comparesAll(verify: BatchOrder["verify"]): boolean {
  return verify === "all" || verify === "strict";
}

/** The node's name, if some of the blocks rest on its word alone. */
export function uncheckedSource({ endpoint, verify }: BatchOrder, { unverifiable }: BatchReport): string | undefined {
  return comparesAll(verify) && unverifiable === 0 ? undefined : endpoint.name;
}

/** Reads, checks and decodes a range of blocks. A node's fault goes in the report; only an abort throws. */
export async function readBatch(order: BatchOrder, signal?: AbortSignal): Promise<BatchResult> {
  const read = new BatchRead(order, signal);
  await read.fetch();
  return read.decode();
}

/** The steps of `readBatch`, for a caller that may decode the reply by itself. */
export class BatchRead {
  private readonly rpc: RpcClient;
  private readonly numbers: number[];
  private readonly startedAt = performance.now();
  private readonly checks = {
    undoubled: [] as number[],
    verifiedBlocks: 0,
    verifiedTransfers: 0,
    unverifiable: 0,
    disordered: false,
  };
  private reply: Buffer | undefined;
  private fetchFault: Fault | undefined;

  constructor(
    private readonly order: BatchOrder,
    signal?: AbortSignal,
  ) {
    this.rpc = new RpcClient(order.endpoint, order.timeoutMs, signal);
    this.numbers = blockNumbers(order.range);
  }

  /** Undefined after a fault, which `decode` reports. */
  async fetch(): Promise<Buffer | undefined> {
    this.fetchFault = await faultOf(async () => {
      this.reply = await this.rpc.post(requestForOperations(this.order.range), this.numbers.length > 1);
    });
    return this.reply;
  }

  async decode(): Promise<BatchResult> {
    const { numbers, reply } = this;
    const replies: CheckedReply[] = [];
    const blocks: Block[] = [];
    let results: unknown[] = [];
    const replyFault = await faultOf(async () => {
      if (!reply) return;
      results = this.rpc.resultsIn(reply, "get_ops_in_block", numbers.length);
      for (const [index, number] of numbers.entries()) replies.push(checkReply(number, results[index]));
    });
    const blockFault = await faultOf(() => this.compareAndDecode(replies, blocks));
    // A node that drops signed operations may drop virtual ones too, which nothing can show.
    if (blockFault?.kind === "filtering") blocks.length = 0;
    const fault = (await faultOf(() => this.keepInOrder(blocks))) ?? blockFault ?? replyFault ?? this.fetchFault;
    const lacksThrough = fault && lastLacking(fault, numbers, results, blocks.length);
    return { blocks, report: { ...this.report(blocks.length, fault), lacksThrough } };
  }

  /** Ends a read whose reply the caller found sound. After a fault, none of it may be used. */
  async spotCheck(resultAt: (index: number) => unknown): Promise<BatchReport> {
    const index = Math.floor(Math.random() * this.numbers.length);
    const fault = await faultOf(async () => {
      if (this.order.verify !== "none")
        await this.compareAndDecode([checkReply(this.order.range.first + index, resultAt(index))], []);
    });
    return this.report(fault ? 0 : this.numbers.length, fault);
  }

  private async compareAndDecode(replies: readonly CheckedReply[], blocks: Block[]): Promise<void> {
    const { checks } = this;
    const signedBlocks = await readBlocksToCompare(this.rpc, replies, this.order.verify);
    for (const reply of replies) {
      const { number, time } = reply;
      const transactions = signedBlocks.has(number) ? transactionsOf(number, signedBlocks.get(number)) : undefined;
      if (!transactions && this.order.verify === "strict")
        throw new NodeError("unsupported", "has no get_block to check its word against");
      const operations = trueOperations(reply, transactions, signedBlocks.get(number) as BlockFacts);
      blocks.push({ number, time, events: decodeOperations(operations), production: productionOf(operations) });
      if (reply.doubled) checks.undoubled.push(number);
      if (signedBlocks.has(number)) checks[transactions ? "verifiedBlocks" : "unverifiable"]++;
      if (transactions) checks.verifiedTransfers += transactions.flat().filter(([type]) => type === "transfer").length;
    }
  }

  /** Cuts the blocks off at the first whose time may be wrong. */
  private async keepInOrder(blocks: Block[]): Promise<void> {
    const read = blocks.splice(0);
    if (read.length === 0) return;
    const { range, withNeighbours } = this.order;
    const before = withNeighbours ? await this.readTimes([range.first - 1, range.first - 2]) : [];
    const after = withNeighbours ? await this.readTimes([range.first + read.length]) : [];
    const wrong = firstOutOfOrder([...before.reverse(), ...read.map(timesOf), ...after]);
    const sound = wrong < 0 ? read.length : Math.max(0, wrong - before.length);
    blocks.push(...read.slice(0, sound));
    if (sound >= read.length) return;
    this.checks.disordered = true;
    throw new NodeError("bad-reply", `gives times that do not rise at block ${range.first + sound}`);
  }

  /** As far as the node has these blocks. */
  private async readTimes(numbers: readonly number[]): Promise<Times[]> {
    const times: Times[] = [];
    for (const number of numbers.filter((number) => number >= 1)) {
      const result = await this.rpc.call("get_ops_in_block", [number, false]);
      if (Array.isArray(result) && result.length === 0) break;
      times.push(timesOf({ time: checkReply(number, result).time, events: [] }));
    }
    return times;
  }

  private report(delivered: number, fault: Fault | undefined): BatchReport {
    const { requests, bytes } = this.rpc;
    const elapsedMs = performance.now() - this.startedAt;
    return { asked: this.numbers.length, delivered, requests, bytes, elapsedMs, ...this.checks, fault };
  }
}

function lastLacking(fault: Fault, numbers: number[], results: unknown[], start: number): number | undefined {
  const answered = results.length > 0 || numbers.length === 1;
  if (!answered || !ABOUT_A_BLOCK.includes(fault.kind)) return undefined;
  const isEmpty = (result: unknown): boolean =>
    result instanceof NodeError || (Array.isArray(result) && result.length === 0);
  let index = start;
  while (isEmpty(results[index + 1])) index++;
  return numbers[index];
}

async function readBlocksToCompare(
  rpc: RpcClient,
  replies: readonly CheckedReply[],
  verify: BatchOrder["verify"],
): Promise<Map<number, unknown>> {
  const sample = verify === "one" ? Math.floor(Math.random() * replies.length) : -1;
  const numbers = replies
    .filter((reply, index) => comparesAll(verify) || index === sample || reply.doubled || reply.skipsTransaction)
    .map((reply) => reply.number);
  if (numbers.length === 0) return new Map();
  const params = numbers.map((number) => [number]);
  // A gateway answers a batch for a method that it lacks with one error.
  const results = await rpc.callEach("get_block", params).catch((error) => {
    if (error instanceof NodeError && error.fault.kind === "unsupported") return params.map(() => error);
    throw error;
  });
  return new Map(numbers.map((number, index) => [number, results[index]]));
}

function trueOperations(
  reply: CheckedReply,
  transactions: Transactions | undefined,
  facts: BlockFacts,
): CheckedReply["operations"] {
  const operations = reply.doubled ? undouble(reply, transactions) : reply.operations;
  if (transactions) checkSigned({ ...reply, operations }, transactions, facts);
  else if ((reply.doubled ? checkReply(reply.number, operations) : reply).skipsTransaction)
    throw new NodeError(
      "unavailable",
      `leaves a transaction out of block ${reply.number}, and has no get_block to settle it`,
    );
  return operations;
}

async function faultOf(step: () => Promise<void>): Promise<Fault | undefined> {
  try {
    await step();
    return undefined;
  } catch (error) {
    if (error instanceof NodeError) return error.fault;
    if (error instanceof DecodeError) return { kind: "undecodable", message: `sent ${error.message}` };
    if (error instanceof SyntaxError) return { kind: "bad-reply", message: "sent a block that is not JSON" };
    throw error;
  }
}
