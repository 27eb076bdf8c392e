import type { AppliedOperation } from "../events/event.ts";
import { secondsOf } from "../events/time.ts";
import { failedAs, failure } from "./errors.ts";
import { identityOf } from "./node-blocks.ts";
import type { Call } from "./rpc.ts";

type Entry = [index: number, operation: AppliedOperation];
type Check = (reply: Entry[]) => boolean;

const BATCH = 1000;
// What the stingiest gateways allow.
const SMALL_BATCH = 100;
// Enough for a balancer to come round to the same node again.
const TRIES = 12;
const CREATIONS = ["account_create", "account_create_with_delegation", "create_claimed_account"];

/** An account's operations in one block, in the node's order, with the number of the first. */
export interface BlockEntries {
  block: number;
  operations: AppliedOperation[];
  entry: number;
}

/** One account's `get_account_history`, read backwards. */
export class AccountHistory {
  private readonly call: Call;
  private readonly account: string;
  private batch = BATCH;

  constructor(call: Call, account: string) {
    this.call = call;
    this.account = account;
  }

  /**
   * The blocks from this entry down, each once. After a restart a node files its last blocks a second time, so that
   * block numbers rise again on the way down; those have been seen. Fails at the end of a history that is pruned after `since`.
   * `startsHighEnough` judges the first reply.
   */
  async *blocks(
    start: number,
    startsHighEnough: (top: AppliedOperation[]) => boolean,
    since: number,
  ): AsyncGenerator<BlockEntries> {
    let current: BlockEntries | undefined;
    let repeating = false;
    let oldest: Entry | undefined;
    for await (const entry of this.entries(start, (reply) =>
      startsHighEnough(reply.map(([, operation]) => operation)),
    )) {
      oldest = entry;
      const [index, operation] = entry;
      if (!current || operation.block < current.block) {
        if (current) yield { ...current, operations: current.operations.reverse() };
        current = { block: operation.block, operations: [], entry: index };
        repeating = false;
      }
      repeating ||= operation.block > current.block;
      if (repeating) continue;
      current.operations.push(operation);
      current.entry = index;
    }
    const reachesBack = oldest !== undefined && secondsOf(oldest[1].timestamp) < since;
    if (!reachesBack && !(await this.startsAtBeginning(oldest))) {
      throw failure("incomplete", "history incomplete: the node has pruned it, or never had all of it");
    }
    if (current) yield { ...current, operations: current.operations.reverse() };
  }

  /** An entry to start from, near the lowest whose block is still `tooNew`; -1 for the newest. */
  async seek(tooNew: (operation: AppliedOperation) => boolean, guess?: number): Promise<number> {
    const top = await this.entryAt(guess ?? -1);
    // The guess may be from another node, whose numbers differ.
    if (!top || !tooNew(top[1])) return guess === undefined ? -1 : this.seek(tooNew);
    let [low, high] = [guess === undefined ? 0 : top[0], top[0]];
    while (high - low > this.batch / 2) {
      const middle = Math.floor((low + high) / 2);
      const found = await this.entryAt(middle);
      if (found && tooNew(found[1])) high = found[0];
      else low = middle;
    }
    return high;
  }

  /** Each reply must repeat the end of the one before, since nodes behind one URL may number their entries differently. */
  private async *entries(start: number, checkFirst: Check): AsyncGenerator<Entry> {
    let reply = await this.readUntil(checkFirst, () => this.read(start));
    let seen = 0;
    while (reply.length > seen) {
      yield* reply.slice(0, reply.length - seen).reverse();
      const overlap = overlapOf(reply);
      const [[oldest], [top]] = [overlap[0] as Entry, overlap[overlap.length - 1] as Entry];
      if (oldest === 0) return;
      const joins: Check = (next) => spell(next.slice(-overlap.length)) === spell(overlap);
      seen = overlap.length;
      reply = await this.readUntil(joins, () => this.read(top));
      // Numbers may have gaps, and one that is wider than a batch takes a wider request to cross.
      const beyond = reply.length > seen ? undefined : await this.numberBelow(top - this.batch, oldest);
      if (beyond === undefined) continue;
      reply = await this.readUntil(
        (next) => joins(next) && next.length > seen,
        () => this.request(top, top - beyond + 1),
      );
    }
  }

  private async numberBelow(start: number, oldest: number): Promise<number | undefined> {
    for (let from = start; from >= 0; from -= this.batch) {
      const found = (await this.read(from)).filter(([index]) => index < oldest).pop();
      if (found) return found[0];
    }
    return undefined;
  }

  private async readUntil(check: Check, read: () => Promise<Entry[]>): Promise<Entry[]> {
    for (let tries = 0; tries < TRIES; tries++) {
      const reply = await read();
      if (check(reply)) return reply;
    }
    throw failure("incomplete", "history incomplete: the node's replies do not join up");
  }

  private async read(start: number): Promise<Entry[]> {
    try {
      return await this.request(start, this.batch);
    } catch (error) {
      if (this.batch === SMALL_BATCH || !failedAs(error, "over-limit", "malformed")) throw error;
      this.batch = SMALL_BATCH;
      return this.read(start);
    }
  }

  private async entryAt(start: number): Promise<Entry | undefined> {
    return (await this.request(start, 1)).pop();
  }

  // rocksdb numbers from 0 and gives one row more than asked for; chainbase numbers from 1.
  private async request(start: number, limit: number): Promise<Entry[]> {
    const params = [this.account, start, start < 0 ? limit : Math.min(start, limit)];
    return (await this.call<Entry[]>("condenser_api.get_account_history", params)).sort(([a], [b]) => a - b);
  }

  private async startsAtBeginning(oldest: Entry | undefined): Promise<boolean> {
    const [type = "", body = {}] = oldest?.[1].op ?? [];
    if (CREATIONS.includes(type) && body.new_account_name === this.account) return true;
    // A node that started from a snapshot numbers from the start too, but lacks the first block.
    return (
      (oldest?.[0] ?? 0) <= 1 && (await this.call<unknown[]>("condenser_api.get_ops_in_block", [1, false])).length > 0
    );
  }
}

/** The oldest entries of a reply, up to one that differs: a run of twins would match itself when shifted. */
function overlapOf(reply: Entry[]): Entry[] {
  const oldest = identityOf((reply[0] as Entry)[1]);
  const other = reply.findIndex(([, operation]) => identityOf(operation) !== oldest);
  return reply.slice(0, Math.min(other + 1 || reply.length, Math.ceil(reply.length / 2)));
}

function spell(entries: Entry[]): string {
  return entries.map(([index, operation]) => `${index} ${identityOf(operation)}`).join();
}
