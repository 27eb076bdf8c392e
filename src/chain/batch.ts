import { DecodeError, decodeOperations } from "../events/decode.ts";
import type { Block, BlockRange } from "../events/event.ts";
import { blockNumbers } from "../events/ranges.ts";
import type { Endpoint } from "./endpoint.ts";
import { type Fault, type FaultKind, NodeError } from "./fault.ts";
import { checkSigned, type Transactions, transactionsOf, undouble } from "./judge.ts";
import { type CheckedReply, checkReply } from "./reply.ts";
import { RpcClient } from "./rpc.ts";

const ABOUT_A_BLOCK: readonly FaultKind[] = ["unavailable", "undecodable", "bad-reply", "too-large", "unsupported"];

/** What to ask of a node. Orders and reports are plain data, so the asking can happen in a Worker. */
export interface BatchOrder {
  endpoint: Endpoint;
  range: BlockRange;
  timeoutMs: number;
  /** Which blocks to compare with `get_block`, besides those that look wrong. */
  verify: "all" | "one" | "none";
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
  fault?: Fault;
  /** Set when the fault is with the blocks after those delivered, not with the request: the last of them. */
  lacksThrough?: number;
}

export interface BatchResult {
  /** The blocks from the start of the range up to the first that could not be trusted. */
  blocks: Block[];
  report: BatchReport;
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
  private readonly checks = { undoubled: [] as number[], verifiedBlocks: 0, verifiedTransfers: 0, unverifiable: 0 };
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
      // Always both arguments: with one, the node reads out of bounds.
      this.reply = await this.rpc.send(
        "get_ops_in_block",
        this.numbers.map((number) => `[${number},false]`),
      );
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
    const fault = (await faultOf(() => this.judge(replies, blocks))) ?? replyFault ?? this.fetchFault;
    // A node that drops signed operations may drop virtual ones too, which nothing can show.
    if (fault?.kind === "filtering") blocks.length = 0;
    const lacksThrough = fault && lastLacking(fault, numbers, results, blocks.length);
    return { blocks, report: { ...this.report(blocks.length, fault), lacksThrough } };
  }

  /** Ends a read whose reply the caller found sound. After a fault, none of it may be used. */
  async spotCheck(resultAt: (index: number) => unknown): Promise<BatchReport> {
    const index = Math.floor(Math.random() * this.numbers.length);
    const fault = await faultOf(async () => {
      if (this.order.verify !== "none")
        await this.judge([checkReply(this.order.range.first + index, resultAt(index))], []);
    });
    return this.report(fault ? 0 : this.numbers.length, fault);
  }

  private async judge(replies: readonly CheckedReply[], blocks: Block[]): Promise<void> {
    const { checks } = this;
    const judges = await readJudges(this.rpc, replies, this.order.verify);
    for (const reply of replies) {
      const { number, time } = reply;
      const transactions = judges.has(number) ? transactionsOf(number, judges.get(number)) : undefined;
      blocks.push({ number, time, events: decodeOperations(trueOperations(reply, transactions)) });
      if (reply.doubled) checks.undoubled.push(number);
      if (judges.has(number)) checks[transactions ? "verifiedBlocks" : "unverifiable"]++;
      if (transactions) checks.verifiedTransfers += transactions.flat().filter(([type]) => type === "transfer").length;
    }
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

async function readJudges(
  rpc: RpcClient,
  replies: readonly CheckedReply[],
  verify: BatchOrder["verify"],
): Promise<Map<number, unknown>> {
  const sample = verify === "one" ? Math.floor(Math.random() * replies.length) : -1;
  const numbers = replies
    .filter((reply, index) => verify === "all" || index === sample || reply.doubled || reply.skipsTransaction)
    .map((reply) => reply.number);
  if (numbers.length === 0) return new Map();
  const params = numbers.map((number) => [number]);
  const results = await rpc.callEach("get_block", params);
  return new Map(numbers.map((number, index) => [number, results[index]]));
}

function trueOperations(reply: CheckedReply, transactions: Transactions | undefined): CheckedReply["operations"] {
  if (!transactions) {
    if (!reply.doubled && !reply.skipsTransaction) return reply.operations;
    const flaw = reply.doubled ? "doubles" : "leaves a transaction out of";
    throw new NodeError("unavailable", `${flaw} block ${reply.number}, and has no get_block to settle it`);
  }
  const operations = reply.doubled ? undouble(reply, transactions) : reply.operations;
  checkSigned({ ...reply, operations }, transactions);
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
