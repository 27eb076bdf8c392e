import { expect, test } from "bun:test";
import { ExpressLane } from "../../src/store/read/express-lane.ts";
import { Reader } from "../../src/store/read/reader.ts";
import { busyChain, databaseWith } from "../support/chains.ts";

function laneWithClock() {
  const clock = { now: 0 };
  const lane = new ExpressLane(() => clock.now);
  function start() {
    const { promise, resolve, reject } = Promise.withResolvers();
    let inLane = false;
    const ended = lane.run((chosen) => {
      inLane = chosen;
      return promise;
    });
    const settle = (how) => () => {
      how();
      return ended.catch(() => {});
    };
    return { inLane, answer: settle(resolve), fail: settle(reject) };
  }
  return { clock, start };
}

test("statements share a connection only while they overlap and answers are coming", async () => {
  const { clock, start } = laneWithClock();
  const first = [start(), start()];
  expect(first.map(({ inLane }) => inLane)).toEqual([false, false]);
  for (const statement of first) await statement.answer();
  const straightAfter = start();
  expect(straightAfter.inLane).toBe(true);
  await straightAfter.answer();
  for (const now of [10, 11]) {
    clock.now = now;
    const alone = start();
    expect(alone.inLane).toBe(false);
    await alone.answer();
  }
  expect([start().inLane, start().inLane]).toEqual([false, true]);
  clock.now = 21;
  await start().fail();
  expect(start().inLane).toBe(false);
});

test("at most 16 are queued, and one that fails gives up its place", async () => {
  const { start } = laneWithClock();
  await start().answer();
  const queued = Array.from({ length: 30 }, start).filter(({ inLane }) => inLane);
  expect(queued).toHaveLength(16);
  await queued[0].fail();
  expect([start().inLane, start().inLane]).toEqual([true, false]);
});

test("after a slow statement none is queued for a quarter of a second", async () => {
  const { clock, start } = laneWithClock();
  const slow = start();
  clock.now = 31;
  await slow.answer();
  for (const [now, inLane] of [
    [280, false],
    [281, true],
  ]) {
    clock.now = now;
    await start().answer();
    const pair = [start(), start()];
    expect(pair[1].inLane).toBe(inLane);
    for (const statement of pair) await statement.answer();
  }
});

test("queued statements get their own answers, on one connection within the pool's size", async () => {
  const database = await databaseWith(busyChain(3), [[1, 3]]);
  await using reader = new Reader(database.reader, { maxConnections: 4, statementTimeoutMs: 5000 });
  const [queuedOn, cancellableOn, groups] = [[], [], []];
  let asked = 0;
  async function askAgainAndAgain() {
    while (queuedOn.length < 100) {
      const number = asked++;
      let pids = queuedOn;
      const asker = {
        get signal() {
          pids = cancellableOn;
          return new AbortController().signal;
        },
      };
      const read = (sql, numbers) => {
        groups.push(numbers.length);
        return sql`select pg_backend_pid() as pid, unnest(${numbers}::integer[]) as number`;
      };
      const row = await reader.readQuick(`parity ${number % 2}`, number, read, asker);
      pids.push(row.pid);
      expect(row.number).toBe(number);
    }
  }
  await Promise.all(Array.from({ length: 8 }, askAgainAndAgain));
  expect(Math.max(...groups)).toBeGreaterThan(1);
  expect(new Set(queuedOn).size).toBe(1);
  expect(cancellableOn).not.toContain(queuedOn[0]);
  expect(new Set(cancellableOn).size).toBeWithin(1, 4);
});

test("a cancel ends its own statement, and never the one that waits for the same connection", async () => {
  const database = await databaseWith(busyChain(3), [[1, 3]]);
  await using reader = new Reader(database.reader, { maxConnections: 1, statementTimeoutMs: 50_000 });
  async function cancelSoon(seconds, afterMs) {
    const asker = new AbortController();
    const cancelled = reader.read((sql) => sql`select pg_sleep(${seconds})`, asker.signal).catch((error) => error.code);
    const next = reader.read((sql) => sql`select pg_sleep(0.005), 1 as one`);
    await Bun.sleep(afterMs);
    asker.abort();
    expect((await next)[0].one).toBe(1);
    return cancelled;
  }
  await reader.checkSchema();
  expect(await cancelSoon(40, 100)).toBe("57014");
  // The cancel arrives just as its statement ends.
  for (let round = 0; round < 200; round++) await cancelSoon((round % 40) / 10_000, 1);
});
