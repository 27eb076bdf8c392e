// Each request to a balancer may reach another node, so that one of them has a block says nothing of another's history.
import { decodeOperations } from "../events/decode.ts";
import type { AppliedOperation } from "../events/event.ts";
import { secondsOf } from "../events/time.ts";
import { type CheckedReply, checkReply } from "../node/checks/reply.ts";
import { failedAs } from "./errors.ts";
import { BALANCER_TRIES, readFiled } from "./node-blocks.ts";
import type { Batch, Call } from "./rpc.ts";

type Entries = [index: number, operation: AppliedOperation][];

/** An account's history that has an entry of block `reaches`, or a later one, is whole up to block `number`. */
export interface Window {
  number: number;
  time: number;
  /** 0 if the account needs no entry. */
  reaches: number;
}

/** Up to `last`, if one node shows both that block and the account's newest entry. Otherwise, only up to that entry. */
export async function windowOfHistory(call: Call, batch: Batch, account: string, last: CheckedReply): Promise<Window> {
  const newestEntry = ["condenser_api.get_account_history", [account, -1, 1]] as const;
  const whole = (reaches: number): Window => ({
    number: last.number,
    time: last.time,
    reaches: Math.min(reaches, last.number),
  });
  if (involves(last, account)) return whole(last.number);
  for (let tries = 0; tries < BALANCER_TRIES; tries++) {
    // The block comes first, so that the history is no older than it.
    const [block, entries] = await batch([["condenser_api.get_ops_in_block", [last.number, false]], newestEntry]).catch(
      (error) => {
        if (failedAs(error, "rate-limited", "disconnected")) throw error;
        return [];
      },
    );
    if (Array.isArray(entries) && isBlock(last.number, block)) return whole(newestOf(entries)?.block ?? 0);
  }
  const newest = newestOf(await call<Entries>(...newestEntry));
  if (!newest) return { number: 0, time: 0, reaches: 0 };
  if (newest.block >= last.number) return whole(last.number);
  return { number: newest.block, time: secondsOf(newest.timestamp), reaches: newest.block };
}

/** From the blocks themselves, which holds whichever node gives each. It is good only for what follows block `after`. */
export async function windowOfBlocks(call: Call, account: string, after: number, last: CheckedReply): Promise<Window> {
  for (let number = last.number; number > after; number--) {
    const block = number === last.number ? last : await readFiled(call, number);
    if (involves(block, account)) return { number: last.number, time: last.time, reaches: number };
  }
  return { number: last.number, time: last.time, reaches: 0 };
}

function involves({ operations }: CheckedReply, account: string): boolean {
  return decodeOperations(operations).some((event) => event.account === account);
}

function isBlock(number: number, reply: unknown): boolean {
  try {
    checkReply(number, reply);
    return true;
  } catch {
    return false;
  }
}

function newestOf(entries: Entries): AppliedOperation | undefined {
  return entries.map(([, operation]) => operation).sort((a, b) => b.block - a.block)[0];
}
