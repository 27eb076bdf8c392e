import { expect, test } from "bun:test";
import { runIndexer } from "../../src/cli/ingest/indexer.ts";
import { blocksAsked } from "../../src/simulator/faults.ts";
import { readSignedBooks } from "../../src/store/seal/statements.ts";
import { busyChain, chainWith, cleanContents, databaseWith, startNode, transfer } from "../support/chains.ts";
import { temporaryDirectory } from "../support/cleanup.ts";
import { runCommand } from "../support/commands.ts";
import { contentsOf, createDatabase, runsOf } from "../support/database.ts";
import { checkpointsOf, sealEnv, startOperator, unsigned } from "../support/operators.ts";
import { startApi, startService, startTail } from "../support/services.ts";
import { freePort, until } from "../support/tools.ts";

const HEAD = 14_000;
const FIRST_RECENT = HEAD - 1199;
const paying = (memo) => ({ transactions: [[transfer("ann", "bob", "1.000", memo)]] });
const longChain = () =>
  chainWith(HEAD, {
    5: paying("old"),
    7000: paying("middle"),
    [HEAD - 9]: paying("recent"),
    [HEAD - 5]: paying("new"),
  });
const ready = (service) => until(() => service.logged(/^ready$/)[0]);
const asksForOld = (exchange) => blocksAsked(exchange).some((block) => block < FIRST_RECENT - 1);
const heightsOf = async ({ sql }) =>
  Object.fromEntries((await sql`select name, height from projections`).map(({ name, height }) => [name, height]));

test("far behind, it serves new blocks at once, loads the rest oldest first, and says when all is ready", async () => {
  const [chain, database, gate] = [longChain(), await createDatabase(), Promise.withResolvers<undefined>()];
  const old = [];
  const node = startNode(chain, (exchange) => {
    if (!asksForOld(exchange)) return undefined;
    old.push(blocksAsked(exchange)[0]);
    return gate.promise;
  });
  const indexer = startTail(database, node, sealEnv({ PROOF_SEGMENT_BLOCKS: "300", BACKFILL_WORKERS: "1" }));
  await indexer.reach(HEAD);
  const api = await startApi(database);
  expect((await api.call("get_wallet_history", { account: "ann", limit: 1 })).items[0].memo).toBe("new");
  expect((await api.reply("get_wallet_history", { account: "ann" })).error.message).toBe("history incomplete");
  await until(() => indexer.logged(/^loading: history \d+%, seal 0%, ledger 0%$/).length > 0);
  expect(indexer.logged(/^ready$/)).toEqual([]);

  gate.resolve(undefined);
  expect((await ready(indexer)).block).toBe(HEAD);
  expect(await heightsOf(database)).toMatchObject({ seal: 13_800, ledger: HEAD });
  expect(old[0]).toBe(1);
  expect(await checkpointsOf(database)).toHaveLength(24);
  expect(await contentsOf(database)).toEqual(await cleanContents(chain));
});

test("gaps that an earlier run left are filled, after the nodes have failed for a while", async () => {
  const chain = busyChain(300);
  const database = await databaseWith(chain, [
    [50, 100],
    [200, 300],
  ]);
  await database.sql`update indexer_state set checkpoint = 300`;
  const node = startNode(chain, (exchange) =>
    blocksAsked(exchange).length > 0 ? new Response("", { status: 500 }) : undefined,
  );
  const indexer = startTail(database, node, { BACKFILL_GIVE_UP_MS: "200" });
  await until(() => indexer.logged(/loading history has stopped, and will try again.*1-49, 101-199/).length > 0);
  node.misbehaviour = undefined;
  await ready(indexer);
  expect(await contentsOf(database)).toEqual(await cleanContents(chain));
});

test("nothing below the start block is loaded", async () => {
  const [database, node] = [await createDatabase(), startNode(longChain())];
  const indexer = startTail(database, node, { INDEXER_START_BLOCK: "2000" });
  await indexer.reach(HEAD);
  await until(async () => Bun.deepEquals(await runsOf(database), [[2000, HEAD]]));
  await indexer.stop();
  expect(await runsOf(database)).toEqual([[2000, HEAD]]);
  expect(indexer.logged(/^ready$/)).toEqual([]);
});

test("the peers come first, and the nodes supply only what they lack", async () => {
  const chain = longChain();
  const peer = await startOperator(chain, { ranges: [[1, 9000]], env: { PROOF_SEGMENT_BLOCKS: "1000" } });
  const [database, asked] = [await createDatabase(), []];
  const node = startNode(chain, (exchange) => void asked.push(...blocksAsked(exchange)));
  const env = { CATCHUP_PEER_URLS: peer.url, PROOF_TRUSTED_KEYS: peer.key, LEDGER_ENABLED: "false" };
  await ready(startTail(database, node, env));
  expect(Math.min(...asked)).toBe(9001);
  expect(await runsOf(database)).toEqual([[1, HEAD]]);
});

test("when no peer answers, the nodes take over", async () => {
  const database = await createDatabase();
  const env = { CATCHUP_PEER_URLS: `http://127.0.0.1:${freePort()}`, PROOF_TRUSTED_KEYS: "a".repeat(64) };
  const indexer = startTail(database, startNode(longChain()), env);
  await ready(indexer);
  expect(indexer.logged(/the catch-up failed, so history comes from the nodes/)).toHaveLength(1);
  expect(await runsOf(database)).toEqual([[1, HEAD]]);
});

test("with peers and no node, it loads and seals as they did, and stays alive", async () => {
  const [peer, database, port] = [await startOperator(busyChain(100)), await createDatabase(), freePort()];
  const { PROOF_SEGMENT_BLOCKS: _, ...sealing } = sealEnv();
  const env = {
    ...sealing,
    CATCHUP_PEER_URLS: peer.url,
    PROOF_TRUSTED_KEYS: peer.key,
    LEDGER_ENABLED: "false",
    INDEXER_HEALTH_ADDR: `127.0.0.1:${port}`,
    INDEXER_HEALTH_MAX_STALL_MS: "1",
  };
  const indexer = startService(env, (context) => runIndexer(context, database.writer));
  expect((await ready(indexer)).block).toBe(100);
  expect((await checkpointsOf(database)).map(unsigned)).toEqual((await checkpointsOf(peer.database)).map(unsigned));
  expect((await fetch(`http://127.0.0.1:${port}`)).status).toBe(200);
  expect(indexer.logged(/BLURT_RPC_URL is not set/)).toHaveLength(1);
  expect(await indexer.stop()).toBeUndefined();
});

test("from an archive and no node, it is ready only once the books are signed", async () => {
  const [source, sealing, output] = [await createDatabase(), sealEnv(), temporaryDirectory()];
  const operator = startTail(source, startNode(busyChain(100)), sealing);
  await ready(operator);
  expect((await runCommand(["archive", "--output", output], { ...source.env, ...sealing })).code).toBe(0);
  const database = await createDatabase();
  const PROOF_TRUSTED_KEYS = operator.logged(/^sealing$/)[0].publicKey;
  const env = sealEnv({ CATCHUP_PEER_URLS: Bun.pathToFileURL(output).href, PROOF_TRUSTED_KEYS });
  const slowToSign = { ...env, INDEXER_POLL_INTERVAL_MS: "1000" };
  await ready(startService(slowToSign, (context) => runIndexer(context, database.writer)));
  expect(await heightsOf(database)).toEqual({ seal: 100, ledger: 100, statement: 100 });
  expect((await readSignedBooks(database.sql))[0].height).toBe(100);
});

test.each([
  [{}, "PROOF_TRUSTED_KEYS is not set"],
  [{ PROOF_TRUSTED_KEYS: "a".repeat(64), INDEXER_START_BLOCK: "50" }, "INDEXER_START_BLOCK needs BLURT_RPC_URL"],
])("with no node, peers that cannot be used end it at once: %#", async (env, message) => {
  const { code, stderr } = await runCommand(["start"], { CATCHUP_PEER_URLS: `http://127.0.0.1:${freePort()}`, ...env });
  expect([code, stderr]).toEqual([1, expect.stringContaining(message)]);
});
