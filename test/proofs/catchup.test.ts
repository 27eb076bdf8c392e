import { expect, test } from "bun:test";
import { busyChain, cleanContents, databaseWith, recordedChain, startNode } from "../support/chains.ts";
import { runCommand, startCommand } from "../support/commands.ts";
import { contentsOf, createDatabase, runsOf } from "../support/database.ts";
import { checkpointsOf, sealEnv, startLiar, startOperator, unsigned } from "../support/operators.ts";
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
