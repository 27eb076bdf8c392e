import { expect, test } from "bun:test";
import { createHash, createPublicKey, verify } from "node:crypto";
import { join } from "node:path";
import { RFC9162 } from "@transmute/rfc9162";
import { HistoryVerifier, ProofError, WalletHistoryError } from "../../src/client/index.ts";
import { FIELDS } from "../../src/ledger/balances.ts";
import { BUCKETS, bucketOf, bucketRoot, rootAbove } from "../../src/proofs/account-tree.ts";
import { balanceLeaf, readGenesisLine, signBooks } from "../../src/proofs/books.ts";
import { decodeFacts, encodeFacts } from "../../src/proofs/facts-codec.ts";
import { nativeHash } from "../../src/proofs/native-hash.ts";
import { ledgerChain } from "../../src/simulator/ledger-chain.ts";
import { blocksOf, busyChain, fixture, laterChain, openWriter, recordedChain, startNode } from "../support/chains.ts";
import { temporaryDirectory } from "../support/cleanup.ts";
import { ROOT, runCommand } from "../support/commands.ts";
import { createDatabase } from "../support/database.ts";
import { namesOf, nodeFieldsOf } from "../support/ledger.ts";
import { booksOf, seal, sealEnv, startBookkeeper, startLiar, startOperator } from "../support/operators.ts";
import { startApi, startTail } from "../support/services.ts";
import { rejection, until } from "../support/tools.ts";

const H = (text) => createHash("sha256").update(text).digest("hex");
const ZERO = "0".repeat(64);
const verifierOf = (operators, options = {}) =>
  new HistoryVerifier({
    urls: operators.map(({ url }) => url),
    trustedKeys: operators.map(({ key }) => key),
    ...options,
  });

/** From docs/proof-format.md alone. */
function treeRoot(accounts) {
  const leaves = accounts.map(([name, figures]) => ({ key: H(`account:${name}`), state: H(`balances:${figures}`) }));
  function root(some, depth) {
    if (depth >= 12 && some.length <= 1) return some[0] ? H(`leaf:${some[0].key}:${some[0].state}`) : ZERO;
    const side = (bit) => some.filter(({ key }) => ((BigInt(`0x${key}`) >> BigInt(255 - depth)) & 1n) === bit);
    return H(`node:${root(side(0n), depth + 1)}:${root(side(1n), depth + 1)}`);
  }
  return root(leaves, 0);
}

test("the documented vectors follow from the documented rules, and from the product's code", async () => {
  const page = await Bun.file(join(ROOT, "docs/proof-format.md")).text();
  const vector = Object.fromEntries(
    [...page.matchAll(/^\| (\w+) \| `(.*)` \|$/gm)].map(([, name, value]) => [name, value]),
  );
  const [opening, moved] = [
    ["ann", "1000,0,0,0,0,2000000,0,0,0"],
    ["ann", vector.figures],
  ];
  const roots = {
    rulesVersion: 3,
    genesisDigest: H("ann\t1000\t2000\n"),
    genesisRoot: treeRoot([opening]),
    factsRoot: Buffer.from(await RFC9162.MTH([Buffer.from(H(`facts:${vector.facts}`), "hex")])).toString("hex"),
    balancesRoot: treeRoot([moved]),
    estimatedFrom: null,
  };
  const { segmentsRoot, accountsRoot } = vector;
  const checkpoint = {
    formatVersion: 1,
    chainId: "5".repeat(64),
    segmentBlocks: 2,
    height: 2,
    time: "2020-07-04T00:00:06Z",
    segmentsRoot,
    accountsRoot,
  };
  const { signature } = signBooks({ ...checkpoint, ...roots }, "01".repeat(32));
  const { rulesVersion: _, estimatedFrom: __, ...hashes } = roots;
  expect(vector).toMatchObject({ ...hashes, booksSignature: signature });
  const message = `blurt-wallet-indexer books:${JSON.stringify(Object.values({ ...checkpoint, ...roots }))}`;
  const x = Buffer.from(vector.publicKey, "hex").toString("base64url");
  const key = createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x } });
  expect(verify(null, Buffer.from(message), key, Buffer.from(signature, "hex"))).toBe(true);

  expect([encodeFacts(decodeFacts(vector.facts)), readGenesisLine("ann\t1000\t2000")]).toEqual([vector.facts, opening]);
  const leaf = balanceLeaf(...moved, nativeHash);
  const buckets = new Array(BUCKETS).fill(ZERO).with(bucketOf(leaf.key), bucketRoot([leaf], nativeHash));
  expect(rootAbove(buckets, nativeHash)).toBe(vector.balancesRoot);
});

test("every account's proved balances are the node's own, and the signed trees hold exactly those", async () => {
  const chain = await ledgerChain();
  const operator = await startBookkeeper(chain);
  const verifier = verifierOf([operator]);
  const { checkpoint: books } = await verifier.balances("alice");
  expect(books.height).toBe(Math.floor(chain.irreversible / 100) * 100);
  const lines = await operator.database.sql`select * from ledger_genesis order by name`;
  const genesis = new Map(
    lines.map(({ name, balance, power }) => [name, `${balance},0,0,0,0,${BigInt(power) * 1000n},0,0,0`]),
  );
  const { accounts } = chain.stateAt(books.height);
  const moved = [];
  for (const name of new Set([...Object.keys(accounts), ...genesis.keys()])) {
    const proved = await verifier.balances(name);
    if (accounts[name]) expect([name, nodeFieldsOf(proved.balances)]).toEqual([name, nodeFieldsOf(accounts[name])]);
    expect(proved).toMatchObject({ basis: "exact", signers: [operator.key], stale: true });
    expect(proved.unproved_adjustments).toEqual({});
    const figures = FIELDS.map((field) => BigInt(proved.balances[field].replace(".", ""))).join();
    if (figures !== (genesis.get(name) ?? "0,0,0,0,0,0,0,0,0")) moved.push([name, figures]);
  }
  expect(books).toMatchObject({
    genesisDigest: H(lines.map(({ name, balance, power }) => `${name}\t${balance}\t${power}\n`).join("")),
    genesisRoot: treeRoot([...genesis]),
    balancesRoot: treeRoot(moved),
  });
  expect(Object.values((await verifier.balances("nobody")).balances).map(Number)).toEqual(FIELDS.map(() => 0));
});

test("books made step by step, at once, and again after a repair are the same", async () => {
  const [whole, growing] = [await ledgerChain(), await ledgerChain({ head: 130 })];
  const env = { PROOF_KEPT_CHECKPOINTS: "5" };
  const [one, other] = [await startBookkeeper(whole, { env }), await startBookkeeper(growing, { env })];
  while (growing.head < whole.head) await other.growTo(Math.min(whole.head, growing.head + 270));
  const books = await booksOf(one.database);
  expect([books.length, await booksOf(other.database)]).toEqual([5, books]);

  const block = books[3].height - 7;
  await (await openWriter(other.database, whole)).replace(blocksOf(whole, block, block));
  expect((await verifierOf([one, other], { threshold: 2 }).balances("alice")).checkpoint.height).toBe(books[2].height);
  await other.ledger.build();
  await seal(other.database, other.env);
  expect(await booksOf(other.database)).toEqual(books);
  const audit = await runCommand(["audit", "--peer", one.url], other.database.env);
  expect(audit).toMatchObject({ code: 0, output: expect.stringContaining("the balances agree") });

  await other.database
    .sql`update statements set signed = jsonb_set(signed, '{balancesRoot}', ${`"${ZERO}"`}::text::jsonb)`;
  const differing = await runCommand(["audit", "--peer", other.url], one.database.env);
  expect(differing).toMatchObject({ code: 1, output: expect.stringContaining("the balances differ") });
});

test("an indexer signs the same books by itself", async () => {
  const [chain, database] = [await ledgerChain({ head: 650 }), await createDatabase()];
  const first = await startBookkeeper(chain);
  const env = sealEnv({ PROOF_SEGMENT_BLOCKS: "100", LEDGER_GENESIS_FILE: chain.genesisFile });
  startTail(database, startNode(chain), env);
  const api = await startApi(database);
  const signed = () => fetch(`${api.url}/v2/state-signature/books?height=600`).then((reply) => reply.json());
  await until(async () => (await signed()).publicKey, 30_000);
  const second = { url: api.url, key: (await signed()).publicKey };
  const proved = await verifierOf([first, second], { threshold: 2 }).balances("alice");
  expect([proved.checkpoint.height, proved.signers.length, proved.notes]).toEqual([600, 2, []]);
});

test("a forged balance, absence or statement is a ProofError, and another operator is asked", async () => {
  const operator = await startBookkeeper(await ledgerChain({ head: 650 }));
  const forgeries = [
    ({ moved }) => moved && Object.assign(moved, { figures: moved.figures.replace(/^\d/, "99") }),
    ({ moved }) => moved && delete moved.figures,
    (reply) => delete reply.moved,
    (reply) => reply.balancesRoot && Object.assign(reply, { balancesRoot: ZERO }),
    (reply) => reply.balancesRoot && Object.assign(reply, { estimatedFrom: 5 }),
  ];
  const { balances } = await verifierOf([operator]).balances("alice");
  for (const forge of forgeries) {
    const liar = { ...startLiar(operator, (reply) => void forge(reply)), key: operator.key };
    expect(await rejection(verifierOf([liar]).balances("alice"))).toBeInstanceOf(ProofError);
    expect((await verifierOf([liar, operator]).balances("alice")).balances).toEqual(balances);
  }
  expect(await rejection(verifierOf([{ ...operator, key: ZERO }]).balances("alice"))).toBeInstanceOf(ProofError);
});

test("past an unknown hardfork the proved figures say estimated, and adjustments come apart from them", async () => {
  const chain = await laterChain("worst");
  const operator = await startBookkeeper(chain, { env: { PROOF_SEGMENT_BLOCKS: String(chain.irreversible) } });
  const before = await booksOf(operator.database);
  await operator.ledger.audit();
  await Bun.sleep(50);
  const all = [];
  for (const name of namesOf(chain)) all.push(await verifierOf([operator]).balances(name));
  const adjusted = all.find((proved) => proved.unproved_adjustments.balance);
  const units = (amount) => BigInt(amount.split(" ")[0].replace(".", ""));
  expect([adjusted.basis, units(adjusted.balances.balance) + units(adjusted.unproved_adjustments.balance)]).toEqual([
    "estimated",
    units(chain.stateAt(chain.irreversible).accounts[adjusted.account].balance),
  ]);
  expect(await booksOf(operator.database)).toEqual(before);
});

test("verify checks balances, and passes an operator without books, saying so", async () => {
  const run = ({ url, key }, account) =>
    runCommand(["verify", account, "--url", url], { PROOF_TRUSTED_KEYS: key, WALLET_DATA_DIR: temporaryDirectory() });
  const chain = await ledgerChain({ head: 650 });
  const [operator, plain] = [await startBookkeeper(chain), await startOperator(busyChain(50))];
  const output = expect.stringContaining(`  balance: ${chain.stateAt(600).accounts.alice.balance}`);
  expect(await run(operator, "alice")).toMatchObject({ code: 0, output });
  const liar = startLiar(operator, (reply) => void delete reply.moved?.figures);
  expect((await run({ ...liar, key: operator.key }, "alice")).code).toBe(1);
  expect(await run(plain, "user-1")).toMatchObject({
    code: 0,
    output: expect.stringContaining("Unverified: the balances"),
  });
  expect(await rejection(verifierOf([plain]).balances("user-1"))).toBeInstanceOf(WalletHistoryError);
});

test("a ledger without the genesis file is no rival, and a new key signs the books again", async () => {
  const chain = await ledgerChain({ head: 650 });
  const [whole, without] = [await startBookkeeper(chain), await startBookkeeper(chain, { genesisFile: null })];
  expect(await verifierOf([without, whole]).balances("alice")).toMatchObject({ basis: "exact", signers: [whole.key] });
  expect((await verifierOf([without]).balances("alice")).basis).toBe("estimated");
  await seal(whole.database, sealEnv({ PROOF_SEGMENT_BLOCKS: "100" }), { changeKey: true });
  const { publicKey } = await (await fetch(`${whole.url}/v2/state-signature/block`)).json();
  expect(publicKey).not.toBe(whole.key);
  expect((await verifierOf([{ ...whole, key: publicKey }]).balances("alice")).signers).toEqual([publicKey]);
});

test("a node that doubles its replies after a restart gives the same books", async () => {
  const honest = await startBookkeeper(await recordedChain(), { env: { PROOF_SEGMENT_BLOCKS: "20" } });
  const database = await createDatabase();
  startTail(database, startNode(await recordedChain(fixture("ops.rocksdb-after-restart.jsonl"))), sealEnv());
  await until(async () => (await booksOf(database)).at(-1)?.height === 320, 30_000);
  expect(await booksOf(database)).toEqual(await booksOf(honest.database));
});
