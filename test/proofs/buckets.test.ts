import { expect, test } from "bun:test";
import { Buckets } from "../../src/projections/seal/buckets.ts";
import { emptyState } from "../../src/proofs/account-state.ts";
import { BUCKETS, bucketOf, bucketRoot, leafOf } from "../../src/proofs/account-tree.ts";
import { nativeHash } from "../../src/proofs/native-hash.ts";
import { Session } from "../../src/store/session.ts";
import { busyChain, databaseWith } from "../support/chains.ts";

test("packed leaves give the roots that the format defines, as accounts come and change", async () => {
  await using session = new Session((await databaseWith(busyChain(1))).writer, 30_000);
  const [buckets, all] = [new Buckets(session), new Map()];
  for (const [height, accounts] of [3000, 20_000, 500].entries()) {
    const changes = Array.from({ length: accounts }, (_, n): [string, never] => [
      `user-${n}`,
      { ...emptyState(), count: height + 1 } as never,
    ]);
    for (const [name, state] of changes) all.set(name, leafOf(name, state, nativeHash));
    const leaves = Map.groupBy(all.values(), ({ key }) => bucketOf(key));
    expect(await buckets.rootsAfter(height, height + 1, changes)).toEqual(
      Array.from({ length: BUCKETS }, (_, bucket) => bucketRoot(leaves.get(bucket) ?? [], nativeHash)),
    );
  }
});
