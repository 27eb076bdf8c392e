import type { BlockRange } from "../../events/event.ts";
import type { Logger } from "../../runtime/log.ts";
import { OutageLog } from "../../runtime/outage.ts";
import { backoffMs, pause } from "../../runtime/waiting.ts";
import { type BatchOrder, type BatchReport, readBatch } from "../batch.ts";
import { type Endpoint, toEndpoint } from "../rpc/endpoint.ts";
import { type Fault, type FaultKind, NodeError } from "../rpc/fault.ts";
import { RpcClient } from "../rpc/rpc.ts";
import { type ChainHead, readChainId, readHead } from "../rpc/status.ts";
import { BatchSize } from "./batch-size.ts";
import { Pace } from "./pace.ts";

// Every block of a new node is compared with get_block until this many transfers, or blocks, have agreed.
const PROBATION = { transfers: 5, blocks: 2000 };
const BATCHES_PER_SPOT_CHECK = 10;
const NEEDS_A_PERSON: readonly FaultKind[] = ["undecodable", "filtering", "other-chain"];

export interface NodeOptions {
  timeoutMs: number;
  maxBatch: number;
  /** The pace for a node that is not local. */
  publicRequestsPerSecond: number;
  log: Logger;
}

/** One node, and what has been learned about it: how much to ask, when, and how far to trust it. */
export class ChainNode {
  readonly endpoint: Endpoint;
  readonly batchSize: BatchSize;
  readonly totals = { blocks: 0, requests: 0, bytes: 0, undoubled: 0, faults: new Map<FaultKind, number>() };
  /** The fault that the node has not recovered from yet. */
  fault: Fault | undefined;
  lastFault: Fault | undefined;
  timedOutAt = 0;
  /** Its history has differed from its `get_block`, so no block is taken on its word. */
  distrusted = false;
  /** Times have been out of order, so each read takes in the blocks on either side. */
  timesInDoubt = false;
  private readonly outage: OutageLog;
  private readonly pace: Pace | undefined;
  private coolUntil = 0;
  private faultsInRow = 0;
  private batches = 0;
  private warnedUnverifiable = false;
  private readonly verified = { transfers: 0, blocks: 0 };
  private filteredBlock: number | undefined;

  constructor(
    url: string,
    private readonly options: NodeOptions,
  ) {
    this.endpoint = toEndpoint(url);
    this.batchSize = new BatchSize(options.maxBatch);
    this.outage = new OutageLog(options.log, `node ${this.endpoint.name} is working again`);
    this.pace = this.endpoint.local ? undefined : new Pace(this.endpoint, options.publicRequestsPerSecond);
  }

  /** How long until the node may be asked again. */
  get waitMs(): number {
    return Math.max(this.pace?.until ?? 0, this.coolUntil, Date.now()) - Date.now();
  }

  get cooling(): boolean {
    return Date.now() < this.coolUntil;
  }

  /** Runs one small request at the node's pace. */
  async ask<T>(request: (rpc: RpcClient) => Promise<T>, signal: AbortSignal): Promise<T> {
    const { waitMs } = this;
    this.charge(1);
    if (waitMs > 0) await pause(waitMs, signal);
    return request(new RpcClient(this.endpoint, this.options.timeoutMs, signal));
  }

  /** The node's head, once it has shown that it is on this chain and has stopped filtering. */
  async inspect(chainId: string, signal: AbortSignal): Promise<ChainHead> {
    const reported = await this.ask(readChainId, signal);
    if (reported !== chainId) {
      throw new NodeError("other-chain", `is on chain ${reported}, but the database holds chain ${chainId}`);
    }
    if (this.filteredBlock !== undefined) {
      const order = this.order({ first: this.filteredBlock, last: this.filteredBlock });
      const { fault } = (await readBatch(order, signal)).report;
      if (fault) throw new NodeError(fault.kind, fault.message, fault);
      this.filteredBlock = undefined;
    }
    const head = await this.ask(readHead, signal);
    if (head.irreversible > 0) return head;
    throw new NodeError("unavailable", "reports no last irreversible block, so nothing is safe to index");
  }

  /** Plans one request for as much of the range as the node takes. */
  order({ first, last }: BlockRange): BatchOrder {
    this.charge(1);
    return {
      endpoint: this.endpoint,
      range: { first, last: Math.min(last, first + this.batchSize.current - 1) },
      timeoutMs: this.options.timeoutMs,
      verify: this.nextCheck(),
      withNeighbours: this.timesInDoubt,
    };
  }

  /** With `persist`, a fault does not cool the node down. */
  learn(report: BatchReport, persist = false): void {
    this.charge(report.requests - 1);
    this.batchSize.learn(report);
    this.totals.blocks += report.delivered;
    this.totals.bytes += report.bytes;
    this.totals.undoubled += report.undoubled.length;
    this.verified.blocks += report.verifiedBlocks + report.unverifiable;
    if (report.unverifiable > 0 && !this.warnedUnverifiable) {
      this.warnedUnverifiable = true;
      this.options.log.warn(
        `node ${this.endpoint.name} does not serve get_block (the block_api plugin), so its signed operations go ` +
          "unchecked: if its history drops or alters a transfer, that will not be noticed",
      );
    }
    this.verified.transfers += report.verifiedTransfers;
    this.timesInDoubt ||= report.disordered;
    if (report.undoubled.length > 0) {
      const message = `node ${this.endpoint.name} sent doubled blocks; each was reduced to the true block`;
      this.options.log.warn({ blocks: report.undoubled }, message);
    }
    if (report.delivered > 0) this.faultsInRow = 0;
    if (report.fault) this.fail(report.fault, persist || report.delivered > 0);
    else if (this.filteredBlock === undefined) this.recover();
  }

  fail(fault: Fault, madeProgress = false): void {
    const { kind, retryAfterMs } = fault;
    this.fault = fault;
    this.lastFault = fault;
    if (kind === "timeout") this.timedOutAt = Date.now();
    this.totals.faults.set(kind, (this.totals.faults.get(kind) ?? 0) + 1);
    this.outage.fail(
      kind,
      `node ${this.endpoint.name} ${fault.message}`,
      NEEDS_A_PERSON.includes(kind) ? "error" : "warn",
    );
    if (kind === "filtering") {
      this.distrusted = true;
      this.filteredBlock = fault.block;
    }
    if (kind === "batch-refused" || (madeProgress && retryAfterMs === undefined)) return;
    // Requests that were in flight together count as one fault.
    if (Date.now() >= this.coolUntil) this.faultsInRow++;
    this.coolUntil = Math.max(this.coolUntil, Date.now() + (retryAfterMs ?? backoffMs(this.faultsInRow)));
  }

  recover(): void {
    this.fault = undefined;
    this.faultsInRow = 0;
    this.outage.recover();
  }

  private nextCheck(): BatchOrder["verify"] {
    if (this.distrusted) return "strict";
    if (this.verified.transfers < PROBATION.transfers && this.verified.blocks < PROBATION.blocks) return "all";
    return ++this.batches % BATCHES_PER_SPOT_CHECK === 0 ? "one" : "none";
  }

  private charge(requests: number): void {
    this.totals.requests += requests;
    this.pace?.charge(requests);
  }
}
