import { BUCKETS, bucketOf, bucketRoot, keyOf, rootAbove } from "../../proofs/account-tree.ts";
import { balanceLeaf, readGenesisLine } from "../../proofs/books.ts";
import { ZERO_HASH } from "../../proofs/hash.ts";
import { nativeHash } from "../../proofs/native-hash.ts";
import type { Queryable } from "../../store/connection.ts";
import { readGenesisText } from "../../store/ledger/genesis.ts";
import { addGenesisBucket } from "../../store/seal/balances.ts";
import type { GenesisRoots } from "../../store/seal/statements.ts";

const BUCKETS_PER_COLLECTION = 256;

/** Done once: most of a million accounts never move, and no later statement hashes them again. */
export async function storeGenesisTree(sql: Queryable, onProgress: () => void): Promise<GenesisRoots> {
  const hasher = new Bun.CryptoHasher("sha256");
  // A piece for each page, since a string for each line would take several times the memory.
  const pieces = Array.from({ length: BUCKETS }, (): string[] => []);
  let isEmpty = true;
  for await (const text of readGenesisText(sql)) {
    isEmpty = false;
    hasher.update(text);
    const nameIn = (line: string): string => line.slice(0, line.indexOf("\t"));
    const buckets = Map.groupBy(text.slice(0, -1).split("\n"), (line) => bucketOf(keyOf(nameIn(line), nativeHash)));
    for (const [bucket, lines] of buckets) pieces[bucket]?.push(lines.join("\n"));
    onProgress();
  }

  const roots = new Array<string>(BUCKETS).fill(ZERO_HASH);
  for (const [bucket, some] of pieces.entries()) {
    if (some.length === 0) continue;
    const lines = some.splice(0).join("\n").split("\n");
    const root = bucketRoot(
      lines.map((line) => balanceLeaf(...readGenesisLine(line), nativeHash)),
      nativeHash,
    );
    roots[bucket] = root;
    await addGenesisBucket(sql, bucket, root, lines);
    if (lines.length > 1 && bucket % BUCKETS_PER_COLLECTION === 0) Bun.gc(true);
    onProgress();
  }
  return { genesisDigest: isEmpty ? null : hasher.digest("hex"), genesisRoot: rootAbove(roots, nativeHash) };
}
