import { failedAs } from "../client/errors.ts";
import type { AccountBalances, AccountPositions } from "../client/index.ts";
import type { Status } from "../contract/answers.ts";
import { OP_TYPES } from "../events/operations.ts";
import { BLOCK_SECONDS, MAX_LAG_SECONDS, secondsOf } from "../events/time.ts";
import { refreshStatus, STALE_SECONDS } from "./freshness.ts";
import { client } from "./indexer.ts";
import type { Reach } from "./period.ts";
import { grouped, isZero } from "./wording.ts";

export interface Books {
  now: AccountBalances;
  positions: AccountPositions;
  /** The ledger may end before the index does. */
  reach: Reach;
}

/** What the indexer has on an account. */
export interface Account {
  name: string;
  exists: boolean;
  reach: Reach;
  books: Books | undefined;
  /** Why there are no books, if there are none. */
  missing: string;
}

export async function readAccount(name: string): Promise<Account> {
  const [status, booked] = await Promise.all([refreshStatus(), readBooks(name)]);
  if (!status.indexed_block) throw new Error("nothing is indexed yet");
  const books = booked && { ...booked, reach: reachUntil(booked.now.timestamp, status) };
  const reach = reachUntil(status.indexed_time, status);
  return { name, exists: await hasTrace(name, status, books), reach, books, missing: whyNoBooks(status) };
}

function reachUntil(end: string, status: Status): Reach {
  const indexed = secondsOf(status.indexed_time);
  const last = Math.min(secondsOf(end), indexed);
  return {
    first: secondsOf(status.first_time),
    last,
    isComplete: status.complete,
    isBehind: status.lag_seconds + indexed - last > STALE_SECONDS,
  };
}

async function readBooks(account: string): Promise<Omit<Books, "reach"> | undefined> {
  try {
    const [now, positions] = await Promise.all([client.getBalances({ account }), client.getPositions({ account })]);
    return { now, positions };
  } catch (error) {
    if (failedAs(error, "incomplete")) return undefined;
    throw error;
  }
}

function whyNoBooks({ ledger_block: booked, indexed_block: indexed }: Status): string {
  if (!booked) return "this server has no ledger";
  if ((indexed - booked) * BLOCK_SECONDS > MAX_LAG_SECONDS)
    return `the ledger has reached only block ${grouped(booked)} of ${grouped(indexed)}`;
  return "this account's opening balance has not been checked against the node yet";
}

async function hasTrace(account: string, status: Status, books: Books | undefined): Promise<boolean> {
  if (books && !Object.values(books.now.balances).every(isZero)) return true;
  if (books && (await client.getLedger({ account, limit: 1 })).items.length > 0) return true;
  const from = status.complete ? null : status.first_time;
  return (await client.getWalletHistory({ account, from, op_types: OP_TYPES, limit: 1 })).items.length > 0;
}
