import { expect, test } from "bun:test";
import { Runner } from "../../src/projections/runner.ts";
import { commitStep, readProgress } from "../../src/store/projections.ts";
import { Session } from "../../src/store/session.ts";
import { blocksOf, busyChain, databaseWith, openWriter } from "../support/chains.ts";
import { until } from "../support/tools.ts";

const chain = busyChain(30);
const counter = {
  name: "counter",
  version: 1,
  worker: new URL("counter-worker.ts", import.meta.url),
  options: {},
  leastBlocks: 10,
  messages: { busy: "counting", done: "counted" },
};

async function setUp(gate = 99) {
  const database = await databaseWith(chain);
  await database.sql.unsafe(`
    create table steps (what text, id serial); create table gate as select ${gate} as block;
    grant all on steps, steps_id_seq, gate to public;
    insert into projections (name, version) values ('counter', 1)`);
  const [stop, warnings] = [new AbortController(), []];
  const log = { info() {}, warn: (line) => warnings.push(line) };
  const steps = async () => (await database.sql`select what from steps order by id`).map(({ what }) => what);
  return { database, stop, warnings, steps, runner: new Runner(database.writer, 30_000, log as never, stop.signal) };
}

test("a projection resumes, and rewinds after a repair and when its rules change", async () => {
  const { database, steps, runner } = await setUp(20);
  await using _ = runner;
  const heights = [];
  runner.onProgress = ({ height }) => heights.push(height);
  expect(await runner.once(counter)).toMatchObject({ reason: "the gate is shut" });
  expect(heights).toEqual([0, 10, 20, 20]);
  await database.sql`update gate set block = 99`;
  expect(await runner.once(counter)).toBeUndefined();
  await (await openWriter(database, chain)).replace(blocksOf(chain, 21, 22));
  await runner.once(counter);
  await runner.once({ ...counter, version: 2 });
  expect((await steps()).join()).toBe("to 10,to 20,to 30,back to 20,to 30,back to 0,to 10,to 20,to 30");
});

test("a follower says once why it waits, does its idle work meanwhile, and goes on", async () => {
  const { database, steps, runner, stop, warnings } = await setUp(10);
  await using _ = runner;
  const following = runner.follow({ ...counter, idleEveryMs: 1 }, 10).catch((error) => error);
  await until(async () => (await steps()).filter((step) => step === "idle").length >= 2);
  await database.sql`update gate set block = 99`;
  await until(async () => (await steps()).includes("to 30"));
  stop.abort();
  await following;
  expect(warnings).toEqual(["the counter is waiting: the gate is shut"]);
});

test("a repair does not wait for a step that is being written, and voids it, as another process's step does", async () => {
  const { database, steps, runner } = await setUp();
  await using _ = runner;
  await using session = new Session(database.writer, 30_000);
  const writer = await openWriter(database, chain);
  const commit = (seen, meanwhile = async () => {}) =>
    session.run((sql) =>
      commitStep(sql, seen, { height: 10, write: () => sql`insert into steps values ('step')`.then(meanwhile) }),
    );
  const repair = () => writer.replace(blocksOf(chain, 5, 6));
  expect(await commit(await readProgress(database.sql, "counter"), repair)).toBe(false);
  const seen = await readProgress(database.sql, "counter");
  expect([await commit(seen), await commit(seen), await steps()]).toEqual([true, false, ["step"]]);
});
