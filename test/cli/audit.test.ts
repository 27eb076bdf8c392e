import { expect, test } from "bun:test";
import { countBlocks } from "../../src/events/ranges.ts";
import { piecesOf } from "../../src/ingest/audit/sample.ts";
import { rewriteOperations, withoutBlockApi } from "../../src/simulator/faults.ts";
import { busyChain, chainWith, curation, databaseWith, recordedChain, startNode } from "../support/chains.ts";
import { runCommand } from "../support/commands.ts";
import { contentsOf } from "../support/database.ts";

const chain = busyChain(250, { timeOf: (number) => 1_600_000_000 + 1000 * number });
const ONE_REWARD =
  "ctid = (select ctid from wallet_operation_events where stream & 63 = 28 and block_at(position) >= 120 order by position limit 1)";

test.each([
  [
    "a changed amount",
    `update wallet_operation_events set vesting_amount = 7 where ${ONE_REWARD}`,
    /differs in vesting_amount/,
  ],
  ["a lost row", `delete from wallet_operation_events where ${ONE_REWARD}`, /events are stored, and the node has/],
  [
    "a row under another account",
    `update wallet_operation_events set stream = 999 * 64 + 28 where ${ONE_REWARD}`,
    /1 rows of block_streams differ/,
  ],
  [
    "a wrong sum",
    "update daily_rewards set vesting_amount = vesting_amount + 1 where day = date '2020-09-14' - date '1970-01-01'",
    /daily_rewards differ.* on 2020-09-14/,
  ],
  [
    "lost and invented sums",
    "delete from hourly_counts where op_type = 1; insert into daily_rewards values (92, 11000, 5, 0, 0)",
    /hourly_counts differ/,
  ],
  [
    "a wrong block time",
    "update block_clock set block_time = block_time + '1 s' where block_num = 7",
    /block 7 .* time differs/,
  ],
])("%s is found, left alone without --repair, and mended with it", async (_, damage, report) => {
  // Long enough for some streams to be summed.
  const long = busyChain(900, { timeOf: (number) => chain.header(number).time });
  const database = await databaseWith(long);
  const env = { ...database.env, BLURT_RPC_URL: startNode(long).url };
  const clean = await contentsOf(database);
  await database.sql.unsafe(damage);
  const damaged = await contentsOf(database);
  expect(await runCommand(["audit"], env)).toMatchObject({ code: 1, output: expect.stringMatching(report) });
  expect(await contentsOf(database)).toEqual(damaged);
  expect((await runCommand(["audit", "--repair"], env)).code).toBe(0);
  expect(await contentsOf(database)).toEqual(clean);
  expect((await runCommand(["audit"], env)).output).toContain("no difference");
});

test("a range is checked and no more, and a node of a later version is no difference", async () => {
  const database = await databaseWith(chain);
  const shifted = rewriteOperations((all) =>
    all.map((applied) => ({ ...applied, virtual_op: applied.virtual_op && applied.virtual_op + 3 })),
  );
  const env = { ...database.env, BLURT_RPC_URL: startNode(chain, shifted).url };
  await database.sql`update wallet_operation_events set note = 'x' where block_at(position) > 200`;
  expect(await runCommand(["audit", "--from", "11", "--to", "200"], env)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('"checked_blocks":190'),
  });
  expect((await runCommand(["audit", "--from", "900"], env)).stderr).toContain("no irreversible block from 900");
});

test("a node that filters repairs nothing", async () => {
  const database = await databaseWith(chain);
  const clean = await contentsOf(database);
  const node = startNode(
    chain,
    rewriteOperations((all, block) => all.filter(({ op }) => block < 200 || op[0] !== "transfer")),
  );
  const env = { ...database.env, BLURT_RPC_URL: node.url, BACKFILL_GIVE_UP_MS: "500" };
  expect(await runCommand(["audit", "--repair"], env)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("filters"),
  });
  expect(await contentsOf(database)).toEqual(clean);
});

test("a node whose history has another amount than its get_block repairs nothing", async () => {
  const database = await databaseWith(chain);
  const clean = await contentsOf(database);
  const inflate = ([type, body]) => [type, type === "transfer" ? { ...body, amount: `99${body.amount}` } : body];
  const lying = rewriteOperations((all, block) =>
    all.map((one) => (block < 200 ? one : { ...one, op: inflate(one.op) })),
  );
  const env = { ...database.env, BLURT_RPC_URL: startNode(chain, lying).url, BACKFILL_GIVE_UP_MS: "500" };
  expect(await runCommand(["audit", "--repair"], env)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("that differ from the"),
  });
  expect(await contentsOf(database)).toEqual(clean);
});

test("a low-memory node's empty savings memo is no difference, and survives the repair of its block", async () => {
  const recorded = await recordedChain();
  const database = await databaseWith(recorded);
  const clean = await contentsOf(database);
  const fill = clean.events.find(({ op_type, memo }) => op_type === "fill_transfer_from_savings" && memo);
  const forget = ([type, body]) => [type, type === "fill_transfer_from_savings" ? { ...body, memo: "" } : body];
  const lowMemory = rewriteOperations((all) => all.map((applied) => ({ ...applied, op: forget(applied.op) })));
  const env = { ...database.env, BLURT_RPC_URL: startNode(recorded, lowMemory).url };
  expect((await runCommand(["audit"], env)).code).toBe(0);
  await database.sql`update wallet_operation_events set amount = 1 where block_at(position) = ${fill.block_num} and stream & 63 = 10`;
  expect((await runCommand(["audit", "--repair"], env)).stdout).toContain('"wrong_blocks":1');
  expect(await contentsOf(database)).toEqual(clean);
});

test("a sample that finds a difference fails, unless a repair goes on to every block", async () => {
  const contents = Array.from({ length: 10_401 }, (_, block) => (block % 50 ? {} : { virtual: [curation("alice")] }));
  const long = chainWith(10_400, contents);
  const database = await databaseWith(long);
  const clean = await contentsOf(database);
  const env = { ...database.env, BLURT_RPC_URL: startNode(long).url };
  await database.sql`delete from wallet_operation_events`;
  expect(await runCommand(["audit", "--repair", "--sample", "300"], env)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("--all --repair"),
  });
  expect((await runCommand(["audit", "--repair"], env)).code).toBe(0);
  expect(await contentsOf(database)).toEqual(clean);
});

test("a node without block_api shows a difference, and a repair from it is refused at once", async () => {
  const database = await databaseWith(chain);
  await database.sql`update wallet_operation_events set vesting_amount = 7 where ${database.sql.unsafe(ONE_REWARD)}`;
  const env = { ...database.env, BLURT_RPC_URL: startNode(chain, withoutBlockApi).url };
  expect(await runCommand(["audit"], env)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("differs in vesting_amount"),
  });
  expect(await runCommand(["audit", "--repair"], env)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("no get_block"),
  });
});

test("a repair takes nothing from a distrusted node, and no times that do not fit the store", async () => {
  const database = await databaseWith(chain);
  const clean = await contentsOf(database);
  const early = startNode(busyChain(250, { timeOf: (number) => chain.header(number).time - 100_000 }));
  const repair = () =>
    runCommand(["audit", "--repair", "--from", "150", "--to", "160"], { ...database.env, BLURT_RPC_URL: early.url });
  expect(await repair()).toMatchObject({ code: 1, stderr: expect.stringContaining("times do not rise") });
  await database.sql`insert into distrusted_nodes values (${early.url})`;
  expect(await repair()).toMatchObject({ code: 1, stderr: expect.stringContaining("once caught") });
  expect(await contentsOf(database)).toEqual(clean);
});

test("a repair of part of the store that catches its supplier fails, and takes the rest out of service", async () => {
  const drop = (all, block) => all.filter(({ op }) => block <= 100 || op[0] !== "transfer");
  const [database, liar] = [await databaseWith(chain), startNode(chain, rewriteOperations(drop))];
  await database.sql`insert into unchecked_blocks values (${liar.url}, 101, 250)`;
  await database.sql`delete from wallet_operation_events where ${database.sql.unsafe(ONE_REWARD)}`;
  const env = { ...database.env, BLURT_RPC_URL: `${liar.url},${startNode(chain).url}` };
  expect((await runCommand(["audit", "--repair", "--from", "101", "--to", "130"], env)).code).toBe(1);
  expect((await contentsOf(database)).runs).toEqual([[1, 100]]);
});

test("a sample has the size asked for", () => {
  expect(countBlocks([...piecesOf([{ first: 1, last: 1_000_000 }], 500)])).toBe(500);
  expect(
    countBlocks([
      ...piecesOf(
        [
          { first: 1, last: 70 },
          { first: 90, last: 99 },
        ],
        500,
      ),
    ]),
  ).toBe(80);
});

test("a node that cannot be checked against get_block repairs nothing", async () => {
  const database = await databaseWith(chain);
  const clean = await contentsOf(database);
  const filter = rewriteOperations((all) => all.filter((applied) => applied.virtual_op > 0));
  const node = startNode(chain, (exchange) =>
    exchange.calls[0].method === "get_block"
      ? exchange.respond(exchange.replies().map((reply) => ({ ...reply, result: null })))
      : filter(exchange),
  );
  const env = { ...database.env, BLURT_RPC_URL: node.url, BACKFILL_GIVE_UP_MS: "500" };
  expect(await runCommand(["audit", "--repair"], env)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("no get_block"),
  });
  expect(await contentsOf(database)).toEqual(clean);
});
