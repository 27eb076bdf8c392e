import { FIELDS } from "../../ledger/balances.ts";
import { balancesIn, type Sums } from "../../ledger/sums.ts";
import { BUCKETS, bucketOf, bucketRoot, keyOf, type Leaf } from "../../proofs/account-tree.ts";
import { balanceLeaf, figuresOf } from "../../proofs/books.ts";
import { ZERO_HASH } from "../../proofs/hash.ts";
import { nativeHash } from "../../proofs/native-hash.ts";
import type { Queryable } from "../../store/connection.ts";
import { type KeptAccount, readAccounts, readNamesMovedAfter } from "../../store/ledger/accounts.ts";
import { readSumsAt } from "../../store/ledger/entries.ts";
import { readAllMarksAt } from "../../store/ledger/pay.ts";
import { readLedgerState } from "../../store/ledger/state.ts";
import { addStatedBalances, readStatedBalances, type StatedBalances } from "../../store/seal/balances.ts";
import { readBucketRoots } from "../../store/seal/checkpoints.ts";

const ACCOUNTS_PER_READ = 2000;
const BUCKETS_PER_READ = 64;

type Marks = Awaited<ReturnType<typeof readAllMarksAt>>;

/**
 * Inside a step's transaction: stores what changed from the statement at `previous`, or from the genesis if that is 0,
 * to each of these rising heights. Returns the buckets' roots at each, or nothing if the ledger is being built again.
 */
export async function storeBalanceTrees(
  sql: Queryable,
  previous: number,
  heights: readonly number[],
  onProgress: () => void,
): Promise<Map<number, string[]>> {
  if ((await readLedgerState(sql)).height < (heights.at(-1) as number)) return new Map();
  const marks = await Promise.all(
    (previous > 0 ? [previous, ...heights] : heights).map((at) => readAllMarksAt(sql, at)),
  );
  const changed = new Set<number>();
  for await (const names of candidates(sql, previous, marks)) {
    const accounts = [...(await readAccounts(sql, names))];
    const rows = (
      await Promise.all(accounts.map(([name, kept]) => changesOf(sql, name, kept, previous, marks)))
    ).flat();
    for (const { bucket } of rows) changed.add(bucket);
    if (rows.length > 0) await addStatedBalances(sql, rows);
    onProgress();
  }

  const before = (await readBucketRoots(sql, previous, "statements")) ?? new Array<string>(BUCKETS).fill(ZERO_HASH);
  const trees = new Map(heights.map((height) => [height, [...before]]));
  for (const buckets = [...changed]; buckets.length > 0; onProgress()) {
    const rows = await readStatedBalances(sql, buckets.splice(0, BUCKETS_PER_READ), heights.at(-1) as number);
    for (const [bucket, some] of Map.groupBy(rows, ({ bucket }) => bucket)) hashBucket(bucket, some, trees);
  }
  return trees;
}

/** Those who have an entry since, and those whose pay no entry lists yet. */
async function* candidates(sql: Queryable, previous: number, marks: readonly Marks[]): AsyncGenerator<string[]> {
  const earners = new Set(marks.flatMap((mark) => [...mark.earners.keys()]));
  yield [...earners];
  for (let after: string | undefined = ""; after !== undefined; ) {
    const names: string[] = await readNamesMovedAfter(sql, previous, after, ACCOUNTS_PER_READ);
    yield names.filter((name) => !earners.has(name));
    after = names.at(ACCOUNTS_PER_READ - 1);
  }
}

async function changesOf(
  sql: Queryable,
  name: string,
  kept: KeptAccount,
  previous: number,
  all: readonly Marks[],
): Promise<StatedBalances[]> {
  const marks = all.map(({ earners, others }) => earners.get(name) ?? others);
  const isAtRest = marks.every(({ number, unlisted }) => number > kept.page.lastBlock && !unlisted);
  const sums = await readSumsAt(sql, name, kept, isAtRest ? marks.slice(0, 1) : marks);
  const hasMoved = (sum: Sums): boolean => FIELDS.some((_, slot) => sum[slot] !== 0n);
  const stated = sums.map((sum) => (hasMoved(sum) ? figuresOf(balancesIn(sum, kept.account.opening)) : null));
  const bucket = bucketOf(keyOf(name, nativeHash));
  return stated.flatMap((figures, index) => {
    const height = marks[index]?.number as number;
    return height === previous || figures === (stated[index - 1] ?? null) ? [] : { height, bucket, name, figures };
  });
}

function hashBucket(bucket: number, rows: readonly StatedBalances[], trees: Map<number, string[]>): void {
  const leaves = new Map<string, Leaf>();
  let [next, root] = [0, ZERO_HASH];
  for (const [height, roots] of trees) {
    const applied = next;
    for (let row = rows[next]; row && row.height <= height; row = rows[++next]) {
      if (row.figures === null) leaves.delete(row.name);
      else leaves.set(row.name, balanceLeaf(row.name, row.figures, nativeHash));
    }
    if (next > applied) root = bucketRoot([...leaves.values()], nativeHash);
    roots[bucket] = root;
  }
}
