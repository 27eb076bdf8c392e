import { expect, test } from "bun:test";
import { cpSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { archiveCommand } from "../../src/cli/archive/archive.ts";
import { catchupCommand } from "../../src/cli/ingest/catchup.ts";
import { runIndexer } from "../../src/cli/ingest/indexer.ts";
import { fileName } from "../../src/proofs/archive.ts";
import { signBooks } from "../../src/proofs/books.ts";
import { nativeHash } from "../../src/proofs/native-hash.ts";
import { ledgerChain } from "../../src/simulator/ledger-chain.ts";
import { ledgerHeight } from "../../src/store/ledger/state.ts";
import { readSignedBooks } from "../../src/store/seal/statements.ts";
import { blocksOf, busyChain, databaseWith, openWriter } from "../support/chains.ts";
import { afterTest, temporaryDirectory } from "../support/cleanup.ts";
import { runCommand } from "../support/commands.ts";
import { contentsOf, createDatabase, runsOf } from "../support/database.ts";
import { ledgerOf, namesOf, nodeFieldsOf } from "../support/ledger.ts";
import {
  booksOf,
  checkpointsOf,
  seal,
  sealEnv,
  startBookkeeper,
  startLiar,
  startOperator,
} from "../support/operators.ts";
import { startApi, startService } from "../support/services.ts";
import { until } from "../support/tools.ts";

const SMALL = { PROOF_SEGMENT_BLOCKS: "10", PROOF_KEPT_CHECKPOINTS: "3" };

async function run(env, command) {
  const service = startService(env, command);
  return { ...service, error: await service.ended };
}

async function archive({ database }, directory = temporaryDirectory()) {
  const { error } = await run(database.env, (context) => archiveCommand(context, directory));
  if (error) throw error;
  return directory;
}

const catchup = (database, sources, key) =>
  run(
    { ...database.env, CATCHUP_PEER_URLS: sources.join(), PROOF_TRUSTED_KEYS: key, PROOF_KEPT_CHECKPOINTS: "3" },
    catchupCommand,
  );
const filesIn = (directory) =>
  Object.fromEntries(
    [...new Bun.Glob("**").scanSync(directory)].sort().map((name) => [name, readFileSync(join(directory, name))]),
  );
const manifestOf = (directory) => JSON.parse(readFileSync(join(directory, "manifest.json")));

function copyOf(directory) {
  const copy = temporaryDirectory();
  cpSync(directory, copy, { recursive: true });
  return copy;
}

function serve(directory) {
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch({ url }) {
      const file = Bun.file(join(directory, new URL(url).pathname.replace("/blurt", "")));
      return (await file.exists()) ? new Response(file) : new Response("no", { status: 404 });
    },
  });
  afterTest(() => server.stop(true));
  return `${server.url}blurt`;
}

test("a directory, a web server and a live peer each give the rows and the node's balances, with no node", async () => {
  const chain = await ledgerChain();
  const peer = await startBookkeeper(chain, { env: SMALL });
  const directory = temporaryDirectory();
  expect((await runCommand(["archive", "--output", directory], peer.database.env)).code).toBe(0);
  const secret = readFileSync(peer.env.PROOF_KEY_FILE, "utf8").trim();
  expect(Object.values(filesIn(directory)).some((bytes) => bytes.includes(secret))).toBe(false);
  const { height } = manifestOf(directory).books[0];
  const rows = await contentsOf(await databaseWith(chain, [[1, height]]));
  for (const source of [`file://${directory}`, serve(directory), peer.url]) {
    const database = await createDatabase();
    const { error, logged } = await catchup(database, [source], peer.key);
    expect([error, logged(/has reached the signed books/).length]).toEqual([undefined, 1]);
    expect([await contentsOf(database), await booksOf(database)]).toEqual([rows, await booksOf(peer.database)]);
    const { ask } = ledgerOf(database, chain);
    for (const account of namesOf(chain, height))
      expect(nodeFieldsOf((await ask.balances({ account })).balances)).toEqual(
        nodeFieldsOf(chain.stateAt(height).accounts[account]),
      );
  }
});

test("a second run only adds files, mends damaged ones, and after a repair replaces what changed", async () => {
  const chain = await ledgerChain({ head: 700 });
  const peer = await startBookkeeper(chain, { env: SMALL });
  const directory = await archive(peer);
  const { "manifest.json": oldManifest, ...first } = filesIn(directory);
  await peer.growTo(1300);
  const second = filesIn(await archive(peer, directory));
  expect(second).toMatchObject(first);
  expect(second["manifest.json"]).not.toEqual(oldManifest);

  const events = Object.keys(second).filter((name) => name.startsWith("events/"));
  truncateSync(join(directory, events[0]), 10);
  rmSync(join(directory, manifestOf(directory).genesis));
  expect(filesIn(await archive(peer, directory))).toEqual(second);

  const [block] = blocksOf(chain, 510, 690).filter((each) => each.events.some(({ op_type }) => op_type === "transfer"));
  for (const event of block.events) if (event.op_type === "transfer") event.memo = "repaired";
  await (await openWriter(peer.database, chain)).replace([block]);
  await expect(archive(peer, directory)).rejects.toThrow(/nothing is sealed|left as it is/);
  await peer.ledger.build();
  await seal(peer.database, peer.env);
  const third = filesIn(await archive(peer, directory));
  expect(Object.keys(second).filter((name) => !third[name])).toEqual([events[1]]);
  const database = await createDatabase();
  expect((await catchup(database, [directory], peer.key)).error).toBeUndefined();
  expect((await database.sql`select from wallet_events where memo = 'repaired'`).length).toBeGreaterThan(0);

  await expect(archive(await startOperator(busyChain(50, { chainId: "7".repeat(64) })), directory)).rejects.toThrow(
    "another chain",
  );
  expect(filesIn(directory)).toEqual(third);
});

test("a missing, cut or altered file is named, another source is tried, and what was stored stays", async () => {
  const peer = await startBookkeeper(await ledgerChain({ head: 1300 }), { env: SMALL });
  const good = await archive(peer);
  const names = Object.keys(filesIn(good));
  const last = (folder) => names.findLast((name) => name.startsWith(folder));
  const flip = (path) => writeFileSync(path, readFileSync(path).with(40, 0).with(41, 1));
  const faults = [
    [last("events"), rmSync, "is missing"],
    [last("facts"), (path) => truncateSync(path, 100), "is cut or altered"],
    [last("genesis"), flip, "is cut or altered"],
    [manifestOf(good).events[0], flip, "is cut or altered"],
    ["manifest.json", (path) => truncateSync(path, 100), "is cut or altered"],
  ];
  for (const [name, damage, words] of faults) {
    const [bad, database] = [copyOf(good), await createDatabase()];
    damage(join(bad, name));
    expect((await catchup(database, [serve(bad)], peer.key)).error.message).toContain(`${name} ${words}`);
    if (/^(events|facts)/.test(name)) expect(await runsOf(database)).toEqual([[1, 1000]]);
    const { error, logged } = await catchup(database, [bad, good], peer.key);
    expect([error, logged(new RegExp(`${name} ${words}`)).length > 0]).toEqual([undefined, true]);
    expect(await booksOf(database)).toEqual(await booksOf(peer.database));
  }
});

test("forged facts, genesis and unproved fields are refused before they are stored", async () => {
  const peer = await startBookkeeper(await ledgerChain(), { env: { PROOF_KEPT_CHECKPOINTS: "3" } });
  const forgeries = [
    ["facts", (text) => text.replace(/"\],\[(\d)/, '"],[1$1'), "is not the one that was signed"],
    ["genesis", (text) => text.replace("\t", "\t1"), "is not the one that was signed"],
    ["segments", (text) => text.replace(/(agent\\":\\")\w+/, "$1mallory"), "contradict the signed facts"],
  ];
  for (const [route, change, words] of forgeries) {
    const liar = startLiar(peer, (reply, path) => {
      if (path.endsWith(route))
        reply.data = gzipSync(change(String(gunzipSync(Buffer.from(reply.data, "base64"))))).toString("base64");
    });
    const database = await createDatabase();
    expect((await catchup(database, [liar.url], peer.key)).error.message).toContain(words);
    expect(await runsOf(database)).toEqual([]);
    expect((await catchup(database, [liar.url, peer.url], peer.key)).error).toBeUndefined();
    expect(await booksOf(database)).toEqual(await booksOf(peer.database));
  }
});

test("an older archive gives what it has, and a peer the rest; one from before a repair gives nothing", async () => {
  const chain = await ledgerChain({ head: 730 });
  const peer = await startBookkeeper(chain, { env: SMALL });
  const directory = await archive(peer);
  const held = manifestOf(directory).books[0].height / 10;
  await peer.growTo(1300);
  const asked = [];
  const watched = startLiar(
    peer,
    (_, path, query) => void (/segments|facts/.test(path) && asked.push(Number(query.get("from")))),
  );
  const database = await createDatabase();
  expect((await catchup(database, [directory, watched.url], peer.key)).error).toBeUndefined();
  expect([Math.min(...asked), await booksOf(database)]).toEqual([held - 1, await booksOf(peer.database)]);

  const [block] = blocksOf(chain, 510, 690).filter((each) => each.events.some(({ op_type }) => op_type === "transfer"));
  for (const event of block.events) if (event.op_type === "transfer") event.memo = "repaired";
  await (await openWriter(peer.database, chain)).replace([block]);
  await seal(peer.database, { ...peer.env, LEDGER_ENABLED: "false" });
  await peer.database.sql`delete from statements`;
  const later = await createDatabase();
  const { error, logged } = await catchup(later, [directory, peer.url], peer.key);
  expect([error, logged(/not of the checkpoint's history/).length]).toEqual([undefined, 1]);
  expect((await later.sql`select from wallet_events where memo = 'repaired'`).length).toBeGreaterThan(0);
});

test("an archive cannot name a file outside itself", async () => {
  const peer = await startOperator(busyChain(50));
  const directory = await archive(peer);
  const manifest = manifestOf(directory);
  const [file] = JSON.parse(readFileSync(join(directory, manifest.events[0])));
  const index = Buffer.from(JSON.stringify([{ ...file, name: `events/../${file.name}` }]));
  manifest.events = [fileName("index", 0, index, nativeHash)];
  writeFileSync(join(directory, manifest.events[0]), index);
  writeFileSync(join(directory, "manifest.json"), JSON.stringify(manifest));
  expect((await catchup(await createDatabase(), [directory], peer.key)).error.message).toContain(
    "no part of an archive",
  );
});

test("a ledger that misses the signed root fails the catch-up, each time", async () => {
  const peer = await startBookkeeper(await ledgerChain({ head: 350 }));
  const [directory, database] = [await archive(peer), await createDatabase()];
  const manifest = manifestOf(directory);
  const secret = readFileSync(peer.env.PROOF_KEY_FILE, "utf8").trim();
  manifest.books = [signBooks({ ...manifest.books[0], balancesRoot: "0".repeat(64) }, secret)];
  writeFileSync(join(directory, "manifest.json"), JSON.stringify(manifest));
  for (let round = 0; round < 2; round++)
    expect((await catchup(database, [directory], peer.key)).error.message).toContain(
      "at block 300: the balances differ",
    );

  const env = {
    ...database.env,
    ...sealEnv({ PROOF_SEGMENT_BLOCKS: "" }),
    CATCHUP_PEER_URLS: directory,
    PROOF_TRUSTED_KEYS: peer.key,
  };
  const indexer = startService(env, (context) => runIndexer(context, database.writer));
  await until(
    async () => indexer.logged(/the balances differ/).length > 0 && (await checkpointsOf(database)).length === 3,
  );
  await Bun.sleep(600);
  expect([indexer.logged(/^ready$/), await readSignedBooks(database.sql)]).toEqual([[], []]);
  await indexer.stop();
  await expect(seal(database, env)).rejects.toThrow("No books are signed");
  expect(await readSignedBooks(database.sql)).toEqual([]);
});

test("an indexer with no node is ready only with signed books, and never serves half a load as the newest", async () => {
  const peer = await startBookkeeper(await ledgerChain({ head: 1300 }), { env: SMALL });
  const [good, database] = [await archive(peer), await createDatabase()];
  const bad = copyOf(good);
  rmSync(join(bad, Object.keys(filesIn(bad)).filter((name) => name.startsWith("events"))[1]));
  const env = { ...database.env, ...sealEnv({ PROOF_SEGMENT_BLOCKS: "" }), PROOF_TRUSTED_KEYS: peer.key };
  const start = (source) =>
    startService({ ...env, CATCHUP_PEER_URLS: source }, (context) => runIndexer(context, database.writer));
  const [halted, api] = [start(bad), await startApi(database)];
  await until(async () => (await ledgerHeight(database.sql)) === 500);
  for (const route of ["history", "balances"])
    expect((await (await fetch(`${api.url}/v2/wallet/${route}?account=alice`)).json()).error.message).toStartWith(
      "history incomplete",
    );
  await halted.stop();
  const indexer = start(good);
  await until(() => indexer.logged(/^ready$/).length > 0, 30_000);
  expect((await readSignedBooks(database.sql))[0].balancesRoot).toBe(manifestOf(good).books[0].balancesRoot);
});

test("a ledger without the genesis file does not take the place of an archive's books", async () => {
  const directory = await archive(await startBookkeeper(await ledgerChain({ head: 350 })));
  const { books, genesis } = manifestOf(directory);
  await archive(await startBookkeeper(await ledgerChain({ head: 550 }), { genesisFile: null }), directory);
  const { checkpoints, ...manifest } = manifestOf(directory);
  expect([checkpoints[0].height, manifest]).toMatchObject([500, { books, genesis }]);
});

test("a peer without books gives its events, and a later catch-up adds the facts", async () => {
  const chain = await ledgerChain({ head: 650 });
  const [peer, database] = [await startBookkeeper(chain, { env: SMALL }), await createDatabase()];
  const released = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: ({ url }) => fetch(url.replace(released.url.origin, peer.url).replace(/books|facts|genesis/, "absent")),
  });
  afterTest(() => released.stop(true));
  const { error, logged } = await catchup(database, [released.url.href], peer.key);
  expect([error, logged(/only events are loaded/).length, await runsOf(database)]).toEqual([
    undefined,
    1,
    [[1, Math.floor(chain.irreversible / 10) * 10]],
  ]);
  expect((await catchup(database, [released.url.href, peer.url], peer.key)).error).toBeUndefined();
  expect(await booksOf(database)).toEqual(await booksOf(peer.database));
});
