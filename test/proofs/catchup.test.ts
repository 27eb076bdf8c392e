import { expect, test } from "bun:test";
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import {
  busyChain,
  chainWith,
  cleanContents,
  curation,
  databaseWith,
  recordedChain,
  startNode,
} from "../support/chains.ts";
import { afterTest, temporaryDirectory } from "../support/cleanup.ts";
import { ROOT, runCommand, spawnProcess, startCommand } from "../support/commands.ts";
import { contentsOf, createDatabase, runsOf } from "../support/database.ts";
import { checkpointsOf, seal, sealEnv, startLiar, startOperator, unsigned } from "../support/operators.ts";
import { startTail } from "../support/services.ts";
import { until } from "../support/tools.ts";

const envOf = (database, peers, key) => ({
  ...database.env,
  CATCHUP_PEER_URLS: peers.map(({ url }) => url).join(),
  PROOF_TRUSTED_KEYS: key,
});
const rewriting = (operator, change) =>
  startLiar(operator, (reply) => {
    if (!reply.data) return;
    const segments = JSON.parse(Buffer.from(Bun.gunzipSync(Buffer.from(reply.data, "base64"))));
    change(segments.at(-1));
    reply.data = Buffer.from(Bun.gzipSync(JSON.stringify(segments))).toString("base64");
  });

test("a new operator gets the very rows from a peer, goes on with the tail, and signs the same roots", async () => {
  const [chain, database] = [await recordedChain(), await createDatabase({ template: "unmigrated" })];
  const peer = await startOperator(chain, { env: { WALLET_API_RATE_RPS: "" } });
  expect((await runCommand(["catchup"], envOf(database, [peer], peer.key))).code).toBe(0);
  expect(await runsOf(database)).toEqual([[1, 320]]);
  await startTail(database, startNode(chain), sealEnv()).reach(321);
  expect(await contentsOf(database)).toEqual(await cleanContents(chain));
  await until(async () => (await checkpointsOf(database)).length === 16);
  expect((await checkpointsOf(database)).map(unsigned)).toEqual((await checkpointsOf(peer.database)).map(unsigned));
});

const UNSET_SIZE = { PROOF_SEGMENT_BLOCKS: "" };
const auditOf = (database, peer) => runCommand(["audit", "--peer", peer.url], database.env);

test("the peer's segment size is adopted, so an audit accepts that peer", async () => {
  const [peer, database] = [await startOperator(busyChain(70)), await createDatabase()];
  expect((await runCommand(["catchup"], envOf(database, [peer], peer.key))).code).toBe(0);
  await seal(database, sealEnv(UNSET_SIZE));
  expect(await auditOf(database, peer)).toMatchObject({ code: 0, output: expect.stringContaining("roots agree") });
});

test("an indexer that runs during the catch-up takes the adopted size too", async () => {
  const [peer, database] = [await startOperator(busyChain(70)), await createDatabase()];
  await database.sql`update seal_state set segment_blocks = 30`;
  const tail = startTail(database, startNode(busyChain(5)), sealEnv(UNSET_SIZE));
  await until(() => tail.logged(/^sealing$/).length > 0);
  expect((await runCommand(["catchup"], envOf(database, [peer], peer.key))).code).toBe(0);
  await until(async () => (await checkpointsOf(database)).length === 3);
  expect((await auditOf(database, peer)).code).toBe(0);
});

test.each([
  ["is set", { PROOF_SEGMENT_BLOCKS: "30" }, 5],
  ["has been signed with", {}, 35],
])("a segment size that %s stays, and catch-up and audit say how to change it", async (_, env, stored) => {
  const chain = busyChain(70);
  const [peer, database] = [await startOperator(chain), await databaseWith(chain, [[1, stored]])];
  const own = sealEnv({ PROOF_SEGMENT_BLOCKS: "30" });
  await seal(database, own);
  const output = expect.stringContaining("set PROOF_SEGMENT_BLOCKS=20");
  expect(await runCommand(["catchup"], { ...envOf(database, [peer], peer.key), ...env })).toMatchObject({
    code: 0,
    output,
  });
  await seal(database, { ...own, ...UNSET_SIZE });
  expect((await checkpointsOf(database)).map(({ height }) => height)).toEqual([30, 60]);
  expect(await auditOf(database, peer)).toMatchObject({ code: 1, output });
});

test("it resumes after a kill, around stored blocks, and waits out a peer's rate limit", async () => {
  const chain = busyChain(600);
  const peer = await startOperator(chain, {
    env: { PROOF_SEGMENT_BLOCKS: "2", WALLET_API_RATE_RPS: "3", WALLET_API_RATE_BURST: "1" },
  });
  const database = await databaseWith(chain, [[302, 411]]);
  const first = startCommand(["catchup"], envOf(database, [peer], peer.key));
  await until(async () => (await runsOf(database)).length === 2);
  await first.kill("SIGKILL");
  expect((await runCommand(["catchup"], envOf(database, [peer], peer.key))).code).toBe(0);
  expect(await contentsOf(database)).toEqual(await cleanContents(chain));
});

test("a forged segment is never stored, and an honest peer makes up for it", async () => {
  const chain = busyChain(100);
  const [peer, database] = [await startOperator(chain), await createDatabase()];
  const forgeries = [
    ([, rows]) => rows[0].splice(rows[0].indexOf(null), 1, JSON.rawJSON("1e999")),
    ([, rows]) => rows.pop(),
    ([, rows]) => rows.reverse(),
    ([, rows]) => rows[0].splice(5, 1, "thief"),
    ([times]) => times[3]++,
    ([, rows]) => rows[0].splice(15, 1, "x"),
    ([, rows]) => rows[0].splice(17, 1, JSON.stringify({ junk: "x".repeat(30_000) })),
  ];
  for (const forge of forgeries) {
    expect((await runCommand(["catchup"], envOf(database, [rewriting(peer, forge)], peer.key))).stderr).toContain(
      "no peer can supply the blocks from 1",
    );
    expect(await runsOf(database)).toEqual([]);
  }
  expect((await runCommand(["catchup"], envOf(database, [rewriting(peer, forgeries[0]), peer], peer.key))).code).toBe(
    0,
  );
  expect(await contentsOf(database)).toEqual(await cleanContents(chain));
});

test("it refuses without a trusted key, under another's, and into another chain's database", async () => {
  const peer = await startOperator(busyChain(40));
  const database = await databaseWith(busyChain(5, { chainId: "a".repeat(64) }));
  for (const [key, reason] of [
    ["", "PROOF_TRUSTED_KEYS is not set"],
    ["b".repeat(64), "not trusted"],
    [peer.key, "another chain"],
  ]) {
    expect(await runCommand(["catchup"], envOf(database, [peer], key))).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(reason),
    });
  }
  expect(await runsOf(database)).toEqual([[1, 5]]);
});

const MB = 1_000_000;
const repeated = (before, unit, bytes, after) =>
  Buffer.concat([Buffer.from(before), Buffer.alloc(bytes - (bytes % unit.length), unit), Buffer.from(after)]);
const gzipped = (json) => Bun.gzipSync(json, { level: 1 });
const asSegments = (json) => gzipped(JSON.stringify({ data: Buffer.from(gzipped(json)).toString("base64") }));
// A child's peak memory starts at its parent's, so a small process stands between it and the tests.
const MEASURED = `console.log(Bun.spawnSync(
  [process.execPath, ${JSON.stringify(join(ROOT, "src/cli/main.ts"))}, "catchup"], { stderr: "inherit" },
).resourceUsage.maxRSS)`;
const ROW = '[1,0,"","transfer","sender","a",null,null,null,null,null,null,null,null,0,1,null,null],';
const falseEvents = (bytes, after) => repeated("[[[],[", ROW, bytes, ROW.slice(0, -1) + after);

test.each([
  ["empty segments", () => asSegments(repeated("[", "[],", 240 * MB, "[]]"))],
  ["empty events", () => asSegments(repeated("[[[],[", "[],", 240 * MB, "[]]]]"))],
  ["one endless event", () => asSegments(repeated("[[[],[[", "[],", 240 * MB, "[]]]]]"))],
  ["well-formed false events", () => asSegments(falseEvents(240 * MB, "]]]"))],
  [
    "false events, and noise up to both size limits",
    () => asSegments(Buffer.concat([falseEvents(170 * MB, "]],"), randomBytes(95 * MB), Buffer.from("]")])),
  ],
  ["wide text", () => gzipped(repeated('{"data":"€', "A", 120 * MB, '"}'))],
  ["empty lists in the reply itself", () => gzipped(repeated('{"paths":[', "[],", 120 * MB, "[]]}"))],
])("a peer whose reply unpacks to a flood of %s is dropped, within 1 GB", async (_, makeBody) => {
  const [peer, database, body] = [await startOperator(busyChain(40)), await createDatabase(), makeBody()];
  let floods = 0;
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const { pathname, search } = new URL(request.url);
      if (!pathname.endsWith("/segments"))
        return Response.json(await (await fetch(peer.url + pathname + search)).json());
      floods++;
      return new Response(body, { headers: { "content-encoding": "gzip" } });
    },
  });
  afterTest(() => server.stop(true));
  const env = { ...envOf(database, [{ url: server.url.origin }], peer.key), BACKFILL_GIVE_UP_MS: "1000" };
  const argv = [process.execPath, "--no-env-file", "--eval", MEASURED];
  const { stdout, stderr } = await spawnProcess(argv, env, { cwd: temporaryDirectory() }).finished();
  expect(stderr).toMatch(/no peer can supply.*(malformed|impossible|too long|too large|segment)/);
  expect(Number(stdout)).toBeWithin(20 * MB, 1000 * MB);
  expect([floods, await runsOf(database)]).toEqual([1, []]);
});

test("an honest segment with a block of 70,000 rewards loads", async () => {
  const chain = chainWith(40, { 5: { virtual: Array(70_000).fill(curation("ann")) } });
  const [peer, database] = [await startOperator(chain), await createDatabase()];
  expect((await runCommand(["catchup"], envOf(database, [peer], peer.key))).code).toBe(0);
  expect(await contentsOf(database)).toEqual(await contentsOf(peer.database));
});
