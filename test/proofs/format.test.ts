import { expect, test } from "bun:test";
import { createHash, createPublicKey, verify } from "node:crypto";
import { join } from "node:path";
import { RFC9162 } from "@transmute/rfc9162";
import * as fc from "fast-check";
import { emptyState } from "../../src/proofs/account-state.ts";
import {
  BUCKETS,
  bucketOf,
  bucketRoot,
  keyOf,
  leafOf,
  proveKey,
  topLevels,
  verifyAccount,
} from "../../src/proofs/account-tree.ts";
import { portableHash } from "../../src/proofs/hash.ts";
import { nativeHash as hash } from "../../src/proofs/native-hash.ts";
import { isConsistent, SegmentTree, verifyInclusion } from "../../src/proofs/segment-tree.ts";
import { chainWith, curation, databaseWith } from "../support/chains.ts";
import { ROOT } from "../support/commands.ts";
import { checkpointsOf, seal, sealEnv } from "../support/operators.ts";

const hex = (bytes) => Buffer.from(bytes).toString("hex");
const spoil = (path, at) => path.with(at, hash(path[at]));

test("roots, inclusion and consistency proofs agree with an independent RFC 9162, at every size to 20", async () => {
  const tree = new SegmentTree(portableHash);
  for (let index = 0; index < 20; index++) tree.append(hash(`${index}`));
  for (let size = 1; size <= 20; size++) {
    const entries = tree
      .allDigests()
      .slice(0, size)
      .map((digest) => Buffer.from(digest, "hex"));
    expect(tree.root(size)).toBe(hex(await RFC9162.MTH(entries)));
    for (let index = 0; index < size; index++) {
      expect(tree.inclusion(index, size)).toEqual((await RFC9162.PATH(index, entries)).map(hex));
      if (index === 0) continue;
      // Where the older tree is a complete subtree, the RFC leaves its root out of the proof; this library writes it in.
      const known = Number.isInteger(Math.log2(index)) ? [tree.root(index)] : [];
      expect([...known, ...tree.consistency(index, size)]).toEqual((await RFC9162.PROOF(index, entries)).map(hex));
    }
  }
  // The lengths of the RFC's own examples, in a tree of seven.
  expect([3, 4, 6].map((older) => tree.consistency(older, 7).length)).toEqual([4, 1, 3]);
});

test("true paths are taken, and any changed, shortened or lengthened one is refused", async () => {
  const tree = new SegmentTree(hash);
  for (let index = 0; index < 300; index++) tree.append(hash(`${index}`));
  const at = (size) => ({ size, root: tree.root(size) });
  await fc.assert(
    fc.property(fc.integer({ min: 2, max: 300 }), fc.nat(), fc.nat(), (size, a, b) => {
      const [index, older] = [a % size, 1 + (a % (size - 1))];
      const forgeries = (path) => [
        spoil(path, b % path.length),
        path.toSpliced(b % path.length, 1),
        [...path, path[0]],
      ];
      const include = (path, place = index) =>
        verifyInclusion(tree.digestOf(index), place, size, path, tree.root(size), hash);
      const [path, proof] = [tree.inclusion(index, size), tree.consistency(older, size)];
      include(path);
      for (const forged of forgeries(path)) expect(() => include(forged)).toThrow();
      expect(() => include(path, index + 1)).toThrow();
      expect(isConsistent(at(older), at(size), proof, hash)).toBe(true);
      expect(isConsistent({ size: older, root: hash("other") }, at(size), proof, hash)).toBe(false);
      for (const forged of forgeries(proof)) expect(isConsistent(at(older), at(size), forged, hash)).toBe(false);
    }),
  );
});

test("the account tree proves presence and absence, and neither passes for the other", async () => {
  const state = { ...emptyState(), count: 1 };
  const buckets = Map.groupBy(
    Array.from({ length: 9000 }, (_, index) => leafOf(`user-${index}`, state, hash)),
    ({ key }) => bucketOf(key),
  );
  const top = topLevels(
    Array.from({ length: BUCKETS }, (_, bucket) => bucketRoot(buckets.get(bucket) ?? [], hash)),
    hash,
  );
  await fc.assert(
    fc.property(fc.nat(18_000), fc.nat(), (index, place) => {
      const [name, present] = [`user-${index}`, index < 9000];
      const key = keyOf(name, hash);
      const proof = {
        state: present ? state : undefined,
        ...proveKey(key, buckets.get(bucketOf(key)) ?? [], top, hash),
      };
      const check = (change) => () => verifyAccount(name, { ...proof, ...change }, top[0][0], hash);
      check({})();
      expect(check({ path: spoil(proof.path, place % proof.path.length) })).toThrow();
      expect(check({ state: present ? undefined : state, other: undefined })).toThrow();
      expect(check({ state: undefined, other: leafOf(name, state, hash) })).toThrow();
    }),
    { numRuns: 300 },
  );
});

test("the documented vectors follow from the documented rules, and are what the sealer signs", async () => {
  const page = await Bun.file(join(ROOT, "docs/proof-format.md")).text();
  const vectors = Object.fromEntries(
    page.matchAll(/^\| (\w+) \| `(.*)` \|$/gm).map(([, name, value]) => [name, value]),
  );
  const H = (data) => createHash("sha256").update(data).digest("hex");
  const ZERO = "0".repeat(64);
  const digest = H(`segment:[1,${vectors.times},[${vectors.E}]]`);
  const [head, key] = [H(`chain:${ZERO}:${vectors.E}`), H("account:ann")];
  const state = H(`state:1:${head}:0,0,0,1,0,1500000,0,0,0,0,0,0`);
  const leaf = H(`leaf:${key}:${state}`);
  const subtree = (depth, index) =>
    depth < 12
      ? H(`node:${subtree(depth + 1, 2 * index)}:${subtree(depth + 1, 2 * index + 1)}`)
      : index === Number.parseInt(key.slice(0, 3), 16)
        ? leaf
        : ZERO;
  const [segmentsRoot, accountsRoot] = [H(Buffer.from(`00${digest}`, "hex")), subtree(0, 0)];
  expect(vectors).toMatchObject({ digest, head, key, state, leaf, segmentsRoot, accountsRoot });
  const message = `blurt-wallet-indexer checkpoint:[1,"${"5".repeat(64)}",2,2,"2020-07-04T00:00:06Z","${segmentsRoot}","${accountsRoot}"]`;
  const publicKey = createPublicKey({
    format: "jwk",
    key: { kty: "OKP", crv: "Ed25519", x: Buffer.from(vectors.publicKey, "hex").toString("base64url") },
  });
  expect(verify(null, Buffer.from(message), publicKey, Buffer.from(vectors.signature, "hex"))).toBe(true);

  const [database, env] = [
    await databaseWith(chainWith(2, { 2: { virtual: [curation("ann", "1.500000")] } })),
    sealEnv({ PROOF_SEGMENT_BLOCKS: "2" }),
  ];
  await Bun.write(env.PROOF_KEY_FILE, `${"01".repeat(32)}\r\n`);
  await seal(database, env);
  expect((await checkpointsOf(database))[0].signature).toBe(vectors.signature);
});
