import { expect, test } from "bun:test";
import { join } from "node:path";
import { asFatal } from "../../src/cli/database.ts";
import { callsTo } from "../../src/runtime/channel.ts";
import { FatalError, PassingError } from "../../src/runtime/errors.ts";
import { describeDatabaseError, unlessFailure } from "../../src/store/connection.ts";
import { DatabaseRetry } from "../../src/store/retry.ts";
import { Session } from "../../src/store/session.ts";
import { busyChain, startNode } from "../support/chains.ts";
import { afterTest, temporaryDirectory } from "../support/cleanup.ts";
import { messagesIn, ROOT, runCommand } from "../support/commands.ts";
import { createDatabase } from "../support/database.ts";
import { startTail } from "../support/services.ts";
import { recordingLog, rejection, until } from "../support/tools.ts";

const raise = (state) => `begin raise 'trap' using errcode = '${state}'; end`;

/** Work that fails once, under a writer's retries. */
async function failOnce(database, fail) {
  await using session = new Session(database.writer, 5000);
  const { log, lines } = recordingLog();
  let tries = 0;
  const work = async (sql) => (tries++ === 0 ? fail(sql) : "done");
  const retry = new DatabaseRetry(log, new AbortController().signal);
  return { outcome: await retry.run(() => session.run(work)).catch((error) => error), lines };
}

async function trap(database, table, state) {
  await database.sql.unsafe(`
    create function trap() returns trigger language plpgsql as $$ ${raise(state)} $$;
    create trigger trap before insert on ${table} execute function trap()`);
}

test("faults that pass are retried", async () => {
  const database = await createDatabase();
  const states = "08006 25006 25P03 40001 40P01 53100 53200 53300 55P03 57014 57P01 57P02 57P03 58030".split(" ");
  const faults = [
    ...states.map((state) => (sql) => sql.unsafe(`do $$ ${raise(state)} $$`)),
    (sql) => sql`select pg_terminate_backend(pg_backend_pid())`,
  ];
  for (const { outcome, lines } of await Promise.all(faults.map((fail) => failOnce(database, fail)))) {
    expect([outcome, lines[0].msg]).toEqual(["done", expect.stringMatching(/^the database .*; retrying$/)]);
  }
});

test("a bug is not retried, and nothing calls it a fault of the database", async () => {
  const database = await createDatabase();
  const bugs = [
    (sql) => sql.absent.property,
    (sql) => sql`select ${undefined}`,
    (sql) => sql`selec 1`,
    (sql) => sql`select 1 / 0`,
    (sql) => sql`insert into accounts (name) values ('twice'), ('twice')`,
    () => Bun.file(join(temporaryDirectory(), "absent")).text(),
  ];
  for (const bug of bugs) {
    const { outcome, lines } = await failOnce(database, bug);
    expect([outcome instanceof Error, outcome instanceof FatalError, lines]).toEqual([true, false, []]);
    expect(await rejection(Promise.reject(outcome).catch(asFatal))).toBe(outcome);
    expect(describeDatabaseError(outcome)).toStartWith("unexpected error: ");
    expect(describeDatabaseError(outcome)).toContain(outcome.message);
  }
  expect(describeDatabaseError((await failOnce(database, bugs[0])).outcome)).toMatch(
    /TypeError.*faults\.test\.ts:\d+/s,
  );
});

test("an error leaves a Worker with its type and its stack, whether returned, thrown or uncaught", async () => {
  const file = join(temporaryDirectory(), "thread.ts");
  await Bun.write(
    file,
    `import { answerCalls } from ${JSON.stringify(join(ROOT, "src/runtime/channel.ts"))};
    import { FatalError, PassingError } from ${JSON.stringify(join(ROOT, "src/runtime/errors.ts"))};
    import { asFailure } from ${JSON.stringify(join(ROOT, "src/store/connection.ts"))};
    const types = { FatalError, PassingError, TypeError };
    answerCalls({
      returned: (type) => asFailure(new types[type]("oh", "code")),
      thrown(type) { throw new types[type]("oh", "code"); },
      uncaught: () => new Promise(() => setTimeout(() => { throw new TypeError("oh"); })),
    });`,
  );
  const worker = new Worker(file);
  afterTest(() => worker.terminate());
  const call = callsTo(worker);
  const errorOf = (how, type) => rejection(call(how, type).then(unlessFailure));
  for (const how of ["returned", "thrown"]) {
    expect(await errorOf(how, "FatalError")).toBeInstanceOf(FatalError);
    expect(await errorOf(how, "PassingError")).toBeInstanceOf(PassingError);
  }
  for (const how of ["returned", "thrown", "uncaught"]) {
    const bug = await errorOf(how, "TypeError");
    expect([bug.constructor, bug.stack]).toEqual([Error, expect.stringMatching(/TypeError: oh.*thread\.ts:\d+/s)]);
  }
});

const WRITES = [
  ["the tail", "indexer", "wallet_operation_events"],
  ["a backfill thread", "backfill", "wallet_operation_events"],
  ["the indexer's sealer", "indexer", "checkpoints"],
];

const sealing = () => ({
  PROOF_SEALING: "true",
  PROOF_SEGMENT_BLOCKS: "20",
  PROOF_KEY_FILE: join(temporaryDirectory(), "key"),
});

test.each(WRITES)("a bug in %s stops the process with a stack", async (_, command, table) => {
  const database = await createDatabase();
  await trap(database, table, "23502");
  const env = { ...database.env, ...sealing(), BLURT_RPC_URL: startNode(busyChain(50)).url };
  const { code, stderr, output } = await runCommand([command], env);
  expect(code).toBe(1);
  expect(JSON.parse(stderr)).toMatchObject({ msg: "unexpected error", stack: expect.stringMatching(/trap\n\s+at /) });
  expect(output).not.toMatch(/unreachable|retrying/);
});

test.each(WRITES.slice(0, 2))("a missing privilege stops %s with one line", async (_, command, table) => {
  const database = await createDatabase();
  await database.sql.unsafe(`revoke insert on ${table} from wallet_writer`);
  const { code, stderr } = await runCommand([command], {
    ...database.env,
    BLURT_RPC_URL: startNode(busyChain(50)).url,
  });
  expect([code, messagesIn(stderr)]).toEqual([1, [expect.stringMatching(/permission denied.*provision it/)]]);
});

test("the tail outlives a sealer that the operator must mend", async () => {
  const database = await createDatabase();
  await trap(database, WRITES[2][2], "42501");
  const node = startNode(busyChain(50));
  const tail = startTail(database, node, sealing());
  await until(() => tail.logged(/^sealing has stopped: .*trap/).length);
  node.chain = busyChain(80);
  await tail.reach(80);
  expect(await tail.stop()).toBeUndefined();
});
