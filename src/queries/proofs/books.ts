import { RequestError } from "../../contract/errors.ts";
import { BUCKETS, bucketOf, keyOf, proveKey } from "../../proofs/account-tree.ts";
import {
  type BalancePath,
  type BalanceProof,
  balanceLeaf,
  readGenesisLine,
  type SignedBooks,
} from "../../proofs/books.ts";
import { ZERO_HASH } from "../../proofs/hash.ts";
import { nativeHash } from "../../proofs/native-hash.ts";
import type { SegmentTree } from "../../proofs/segment-tree.ts";
import type { Queryable } from "../../store/connection.ts";
import { readFactTexts } from "../../store/facts/segments.ts";
import { readGenesisPage } from "../../store/ledger/genesis.ts";
import { readGenesisBucket, readGenesisRoots, readStatedBalances } from "../../store/seal/balances.ts";
import { readBucketRoots } from "../../store/seal/checkpoints.ts";
import { readSignedBooks } from "../../store/seal/statements.ts";
import { TreeCache } from "./tree-cache.ts";

/** The signed books as one snapshot has them. */
export class KeptBooks {
  constructor(
    private readonly sql: Queryable,
    /** Newest first. */
    readonly kept: readonly SignedBooks[],
    private readonly cache: TreeCache,
  ) {}

  static async read(sql: Queryable, cache = new TreeCache()): Promise<KeptBooks> {
    return new KeptBooks(sql, await readSignedBooks(sql), cache);
  }

  /** The newest, unless a height is given. */
  at(height?: number): SignedBooks {
    const found = this.kept.find((books) => height === undefined || books.height === height);
    if (found) return found;
    const [newest, oldest] = [this.kept[0], this.kept.at(-1)];
    const kept =
      newest && `no books are signed at that height; those kept are from ${oldest?.height} to ${newest.height}`;
    throw new RequestError("not-found", kept ?? "no books are signed yet: that needs both the seal and the ledger");
  }

  factTree(): Promise<SegmentTree> {
    const { height, segmentBlocks, factsRoot } = this.at();
    return this.cache.segments(this.sql, "facts", height / segmentBlocks, factsRoot);
  }

  facts(from: number, end: number): Promise<string[]> {
    return readFactTexts(this.sql, from, end, this.at().segmentBlocks);
  }

  genesisPage(after: string) {
    if (this.at().genesisDigest === null) throw new RequestError("not-found", "this ledger has no genesis file");
    return readGenesisPage(this.sql, after);
  }

  async prove(account: string, { height, balancesRoot, genesisRoot }: SignedBooks): Promise<BalanceProof> {
    const { sql } = this;
    const bucket = bucketOf(keyOf(account, nativeHash));
    const rows = await readStatedBalances(sql, [bucket], height);
    const moved = pathIn(
      account,
      new Map(rows.map(({ name, figures }) => [name, figures])),
      await this.cache.top(balancesRoot, () => readBucketRoots(sql, height, "statements")),
    );
    if (moved.figures !== undefined) return { moved, genesis: undefined };
    const top = await this.cache.top(genesisRoot, async () => {
      const roots = await readGenesisRoots(sql);
      return Array.from({ length: BUCKETS }, (_, index) => roots.get(index) ?? ZERO_HASH);
    });
    return {
      moved,
      genesis: pathIn(account, new Map((await readGenesisBucket(sql, bucket)).map(readGenesisLine)), top),
    };
  }
}

function pathIn(account: string, bucket: Map<string, string | null>, top: (readonly string[])[]): BalancePath {
  const leaves = [...bucket].flatMap(([name, figures]) =>
    figures === null ? [] : balanceLeaf(name, figures, nativeHash),
  );
  return {
    figures: bucket.get(account) ?? undefined,
    ...proveKey(keyOf(account, nativeHash), leaves, top, nativeHash),
  };
}
