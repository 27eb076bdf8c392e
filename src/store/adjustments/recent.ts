// The last stretch of the booked ledger, for comparing a node's reading with it.
import type { BookedBlock, Entry } from "../../ledger/entry.ts";
import type { BlockFacts } from "../../ledger/facts.ts";
import { TREASURY } from "../../ledger/state.ts";
import { addToSums, noSums, type Sums, subtractSums } from "../../ledger/sums.ts";
import type { Queryable } from "../connection.ts";
import { readSignedFacts } from "../facts/transactions.ts";
import { Books } from "../ledger/books.ts";
import { entriesDownFrom, withUnlisted } from "../ledger/entries.ts";
import { type BlockPay, dailyKindOf, isDaily, payOf, readPayFrom, unlistedPay } from "../ledger/pay.ts";
import type { LedgerState } from "../ledger/state.ts";
import type { CheckedAccount } from "./accounts.ts";

export interface RecentBlock extends BlockPay {
  transactionIds: string[];
}

/** A block's pay is an entry of its own here, and comes last in the block. */
export type RecentEntry = Pick<Entry, "kind" | "changes" | "guessed" | "trxId"> & { number: number };

export interface Recent {
  blocks: RecentBlock[];
  /** Each account's sums before the first of the blocks, and its entries since, oldest first. */
  accounts: Map<string, { sums: Sums; entries: RecentEntry[] }>;
}

/** From block `first` to the ledger's last, and on through `ahead`, which is booked in memory alone. */
export async function readRecent(
  sql: Queryable,
  { state, accounts }: { state: LedgerState; accounts: ReadonlyMap<string, CheckedAccount> },
  first: number,
  ahead: readonly BlockFacts[],
): Promise<Recent> {
  const range = { first, last: state.height };
  const [stored, { signed }] = await Promise.all([readPayFrom(sql, first), readSignedFacts(sql, range)]);
  const booked = ahead.length > 0 ? await bookInMemory(sql, state, ahead) : [];
  for (const block of ahead) if (block.signed) signed.set(block.number, block.signed);
  const blocks = [...stored, ...booked].map((block) => ({
    ...block,
    transactionIds: signed.get(block.number)?.transactions.map(({ id }) => id) ?? [],
  }));
  const unstored = Map.groupBy(
    booked.flatMap(({ number, entries }) => entries.map((entry) => ({ ...entry, number }))),
    ({ account }) => account,
  );

  const produced = Map.groupBy(blocks, ({ producer }) => producer);
  const recent: Recent = { blocks, accounts: new Map() };
  for (const [name, { kept }] of accounts) {
    const listed = (
      await Array.fromAsync(entriesDownFrom({ sql }, name, kept, { block: state.height, downTo: first }))
    ).flat();
    const pay = (name === TREASURY ? blocks : (produced.get(name) ?? [])).flatMap(
      ({ number, producer, producerVests, treasuryFunding }) => {
        const changes = payOf(name, producer === name ? producerVests : 0n, treasuryFunding);
        return changes ? { number, changes, kind: dailyKindOf(name), guessed: false, trxId: null } : [];
      },
    );
    const own = listed.reverse().flatMap(({ entry }) => (isDaily(entry.kind) ? [] : entry));
    const entries = [...own, ...(unstored.get(name) ?? []), ...pay].sort((a, b) => a.number - b.number);
    const moved = noSums();
    for (const entry of entries) if (entry.number <= state.height) addToSums(moved, entry, 0n);
    const newest = withUnlisted(kept.page.sums, name, unlistedPay(state.pay, name), 0n);
    recent.accounts.set(name, { sums: subtractSums(newest, moved), entries });
  }
  return recent;
}

async function bookInMemory(sql: Queryable, state: LedgerState, blocks: readonly BlockFacts[]): Promise<BookedBlock[]> {
  const books = new Books(structuredClone(state));
  await books.load(sql, blocks);
  return blocks.map((block) => books.book(block));
}
