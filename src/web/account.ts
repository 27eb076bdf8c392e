import { failedAs } from "../client/errors.ts";
import type { AccountBalances, AccountPositions } from "../client/index.ts";
import type { Status } from "../contract/answers.ts";
import type { Currencies } from "../contract/ledger.ts";
import { OP_TYPES } from "../events/operations.ts";
import { BLOCK_SECONDS, formatTime, MAX_LAG_SECONDS, secondsOf } from "../events/time.ts";
import { refreshStatus, STALE_SECONDS } from "./freshness.ts";
import { client, inTurn } from "./indexer.ts";
import type { Reach } from "./period.ts";
import type { Owner } from "./search.ts";
import { grouped } from "./wording.ts";

export interface Books {
  now: AccountBalances;
  positions: AccountPositions[];
  /** The ledger may end before the index does. */
  reach: Reach;
}

/** What the indexer has on one owner's accounts. */
export interface Account {
  names: string[];
  /** Those of them that it knows nothing of. */
  unknown: string[];
  reach: Reach;
  books: Books | undefined;
  /** Why there are no books, if there are none. */
  missing: string;
  currencies: Currencies["items"];
}

export async function readAccount(owner: Owner): Promise<Account> {
  const names = owner.accounts;
  const [status, booked, { items: currencies }] = await Promise.all([
    refreshStatus(),
    readBooks(owner),
    client.getCurrencies(),
  ]);
  if (!status.indexed_block) throw new Error("nothing is indexed yet");
  const books = booked && { ...booked, reach: reachUntil(booked.now.timestamp, status) };
  const reach = reachUntil(status.indexed_time, status);
  const unknown = books
    ? (books.now.accounts ?? []).flatMap(({ account, exists }) => (exists ? [] : account))
    : (await hasEvents(names[0] as string, reach))
      ? []
      : names;
  return { names, unknown, reach, books, missing: whyNoBooks(status), currencies };
}

export function describeMissing(reason: string): string {
  return `Balances, fees, witness pay and treasury funding are missing: ${reason}.`;
}

/** A hint if the ledger knows no such account. Without a ledger, give the index's reach. */
export async function misspelling(account: string | null, index?: Reach): Promise<string | undefined> {
  if (!account) return undefined;
  if (index) return (await hasEvents(account, index)) ? undefined : `${account} has no history. Check the spelling.`;
  const found = await client.getBalances({ account }).catch(unlessIncomplete);
  return found?.exists === false ? `No such account: ${account}. Check the spelling.` : undefined;
}

function reachUntil(end: string, status: Status): Reach {
  const indexed = secondsOf(status.indexed_time);
  const last = Math.min(secondsOf(end), indexed);
  return {
    first: secondsOf(status.first_time),
    last,
    block: status.indexed_block,
    isComplete: status.complete,
    isBehind: status.lag_seconds + indexed - last > STALE_SECONDS,
  };
}

async function readBooks(owner: Owner): Promise<Omit<Books, "reach"> | undefined> {
  const read = async () => ({
    now: await client.getBalances(owner),
    positions: await inTurn(owner.accounts, (account) => client.getPositions({ account })),
  });
  return await read().catch(unlessIncomplete);
}

function unlessIncomplete(error: unknown): undefined {
  if (!failedAs(error, "incomplete")) throw error;
}

function whyNoBooks({ ledger_block: booked, indexed_block: indexed }: Status): string {
  if (!booked) return "this server has no ledger";
  if ((indexed - booked) * BLOCK_SECONDS > MAX_LAG_SECONDS)
    return `the ledger has reached only block ${grouped(booked)} of ${grouped(indexed)}`;
  return "this account's opening balance has not been checked against the node yet";
}

async function hasEvents(account: string, { isComplete, first }: Reach): Promise<boolean> {
  const from = isComplete ? null : formatTime(first);
  return (await client.getWalletHistory({ account, from, op_types: OP_TYPES, limit: 1 })).items.length > 0;
}
