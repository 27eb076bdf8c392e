import { expect, test } from "bun:test";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { isSigned } from "../../src/proofs/checkpoint.ts";
import { rewindProjections } from "../../src/store/projections.ts";
import { Session } from "../../src/store/session.ts";
import { busyChain, databaseWith, startNode } from "../support/chains.ts";
import { temporaryDirectory } from "../support/cleanup.ts";
import { ROOT, runCommand } from "../support/commands.ts";
import { createDatabase } from "../support/database.ts";
import { checkpointsOf, seal, sealEnv, startOperator, unsigned } from "../support/operators.ts";
import { startTail } from "../support/services.ts";
import { rejection, until } from "../support/tools.ts";

const chain = busyChain(100);

async function withKey(text) {
  const env = sealEnv();
  await Bun.write(env.PROOF_KEY_FILE, text);
  return env;
}

test("seal from another directory is refused, changes nothing and leaves no key", async () => {
  const { database, key } = await startOperator(chain);
  const [before, cwd] = [await checkpointsOf(database), temporaryDirectory()];
  expect(await runCommand(["seal"], database.env, cwd)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(`${key}.*proof-key.*does not exist.*--change-key`),
  });
  expect(readdirSync(cwd)).toEqual([]);
  expect((await rejection(seal(database, await withKey("02".repeat(32))))).message).toContain("holds another");
  expect(await checkpointsOf(database)).toEqual(before);
});

test("the signer is remembered while a repair has withdrawn every checkpoint", async () => {
  const { database, key, env } = await startOperator(chain);
  await using session = new Session(database.writer, 30_000);
  await session.run((sql) => rewindProjections(sql, 1));
  expect(await checkpointsOf(database)).toEqual([]);
  expect((await rejection(seal(database, sealEnv()))).message).toContain(key);
  await seal(database, env);
  expect(await checkpointsOf(database)).toHaveLength(5);
});

test("the migration takes the signer from the checkpoints that are there", async () => {
  const { database, key } = await startOperator(chain);
  await database.sql`alter table seal_state drop column signer`;
  await database.sql.unsafe(await Bun.file(join(ROOT, "sql/migrations/003.do.signer.sql")).text());
  expect((await rejection(seal(database, sealEnv()))).message).toContain(key);
});

test("the key that was shown at the first start holds, even before it has sealed anything", async () => {
  const database = await databaseWith(busyChain(10));
  await seal(database, sealEnv());
  expect((await rejection(seal(database, sealEnv()))).message).toContain("--change-key");
});

test("a change of key signs the same roots again, and an indexer that runs with the old key stops sealing", async () => {
  let head = 60;
  const [database, old, next] = [await createDatabase(), sealEnv(), sealEnv()];
  const tail = startTail(database, startNode(busyChain(() => head)), old);
  const before = await until(() => checkpointsOf(database).then((all) => all.length === 3 && all));
  await seal(database, next, { changeKey: true });
  head = 100;
  await until(() => tail.logged(/sealing has stopped.*sealed with the key/)[0]);
  await tail.reach(100);
  await seal(database, next);
  const after = await checkpointsOf(database);
  expect(after.slice(0, 3).map(unsigned)).toEqual(before.map(unsigned));
  expect(after.filter((one) => isSigned(one) && one.publicKey !== before[0].publicKey)).toHaveLength(5);
  expect((await rejection(seal(database, old))).message).toContain(after[0].publicKey);
});

test.each([
  ["lost", undefined],
  ["wrong", "02".repeat(32)],
  ["damaged", "02"],
])("an indexer with a %s key indexes, does not seal, and says what to do", async (_, text) => {
  const database = await databaseWith(chain, [[1, 60]]);
  await seal(database, sealEnv());
  const [before, env] = [await checkpointsOf(database), text ? await withKey(text) : sealEnv()];
  const tail = startTail(database, startNode(chain), env);
  await tail.reach(100);
  await until(() => tail.logged(/not sealed.*PROOF_KEY_FILE.*--change-key/)[0]);
  expect([await checkpointsOf(database), existsSync(env.PROOF_KEY_FILE)]).toEqual([before, Boolean(text)]);
});

test("verify refuses a memory file that is damaged, names it, and leaves it as it is", async () => {
  const [operator, directory] = [await startOperator(chain), temporaryDirectory()];
  const env = { PROOF_TRUSTED_KEYS: operator.key, WALLET_DATA_DIR: directory };
  const verify = (...flags) => runCommand(["verify", "user-1", "--url", operator.url, ...flags], env);
  expect((await verify()).code).toBe(0);
  const names = readdirSync(join(directory, "verified"));
  const file = join(directory, "verified", names[0]);
  const whole = await Bun.file(file).text();
  for (const text of ["", whole.slice(0, 90), "null", "{}", JSON.stringify({ ...JSON.parse(whole), height: "100" })]) {
    await Bun.write(file, text);
    expect(await verify()).toMatchObject({ code: 1, stderr: expect.stringContaining(file) });
    expect(await Bun.file(file).text()).toBe(text);
  }
  expect([(await verify("--accept-change")).code, (await verify()).code]).toEqual([0, 0]);
  expect(readdirSync(join(directory, "verified"))).toEqual(names);
});
