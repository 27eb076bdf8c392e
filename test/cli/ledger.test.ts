import { expect, test } from "bun:test";
import { join } from "node:path";
import { BLURT, fromUnits, parseAmount, toUnits } from "../../src/events/amounts.ts";
import { rewriteOperations, withoutBlockApi } from "../../src/simulator/faults.ts";
import { LEDGER_GENESIS_FILE, ledgerChain } from "../../src/simulator/ledger-chain.ts";
import { ledgerHeight } from "../../src/store/ledger/state.ts";
import { chainWith, cleanContents, databaseWith, startNode, transfer } from "../support/chains.ts";
import { temporaryDirectory } from "../support/cleanup.ts";
import { messagesIn, runCommand } from "../support/commands.ts";
import { contentsOf, createDatabase } from "../support/database.ts";
import { startTail } from "../support/services.ts";
import { until } from "../support/tools.ts";

const HEAD = 300;
const FOLLOWING = { LEDGER_GENESIS_FILE };
const heightOf = ({ sql }) => ledgerHeight(sql);
const reach = (database, block) => until(async () => (await heightOf(database)) === block);

async function loaded(ranges = undefined) {
  const chain = await ledgerChain({ head: HEAD });
  const [database, node] = [await databaseWith(chain, ranges), startNode(chain)];
  return { chain, database, node, env: { ...database.env, BLURT_RPC_URL: node.url, LEDGER_GENESIS_FILE } };
}

test("the indexer keeps the ledger by default, and its metrics say how far that is", async () => {
  const [chain, database] = [await ledgerChain({ head: HEAD }), await createDatabase()];
  const tail = startTail(database, startNode(chain), { ...FOLLOWING, INDEXER_METRICS_ADDR: "127.0.0.1:0" });
  await reach(database, HEAD);
  chain.head += 5;
  await reach(database, HEAD + 5);
  const text = await (await fetch(`${tail.logged(/indexer started/)[0].metrics}/metrics`)).text();
  for (const line of [`wallet_ledger_block ${HEAD + 5}`, "wallet_ledger_lag_blocks 0", "wallet_ledger_enabled 1"])
    expect(text).toContain(`\n${line}\n`);
  expect(await tail.stop()).toBeUndefined();
});

test("with LEDGER_ENABLED=false it does not", async () => {
  const [chain, database] = [await ledgerChain({ head: HEAD }), await createDatabase()];
  const tail = startTail(database, startNode(chain), { LEDGER_ENABLED: "false", INDEXER_METRICS_ADDR: "127.0.0.1:0" });
  await tail.reach(HEAD);
  chain.head += 5;
  await tail.reach(HEAD + 5);
  const text = await (await fetch(`${tail.logged(/indexer started/)[0].metrics}/metrics`)).text();
  for (const line of [`wallet_ledger_lag_blocks ${HEAD + 5}`, "wallet_ledger_enabled 0"])
    expect(text).toContain(`\n${line}\n`);
  expect(await tail.stop()).toBeUndefined();
});

test("an unexpected error of the ledger is one log line: the tail goes on, and the ledger tries again", async () => {
  const [chain, database] = [await ledgerChain({ head: HEAD }), await createDatabase()];
  await database.sql.unsafe(`
    create sequence attempts; grant all on attempts to public;
    alter table ledger_accounts add constraint broken check (nextval('attempts') < 0)`);
  const tail = startTail(database, startNode(chain), FOLLOWING);
  await until(async () => (await database.sql`select from attempts where last_value >= 3`).length);
  chain.head += 5;
  await tail.reach(HEAD + 5);
  expect(tail.logged(/the ledger has stopped/)).toMatchObject([{ msg: expect.stringContaining('"broken"') }]);
  await database.sql`alter table ledger_accounts drop constraint broken`;
  await reach(database, HEAD + 5);
  expect(await tail.stop()).toBeUndefined();
});

test("a node that deceives the spot checks is caught by the ledger, and the running tail reloads its blocks", async () => {
  const contents = Array(901).fill({ transactions: [[["vote", {}], transfer("alice", "bob")]] });
  const [chain, database] = [chainWith(900, contents), await createDatabase()];
  const liar = startNode(
    chain,
    rewriteOperations((all, block) => all.filter(({ op }) => block < 101 || op[0] !== "transfer")),
  );
  const tail = startTail(database, [liar, startNode(chain)]);
  await reach(database, 900);
  expect(tail.logged(/the ledger is waiting: the stored events of block 101 differ/)).toHaveLength(1);
  expect(await contentsOf(database)).toEqual(await cleanContents(chain));
});

test("an indexer that starts after block 1 says what the ledger waits for", async () => {
  const [chain, database] = [await ledgerChain({ head: HEAD }), await createDatabase()];
  const tail = startTail(database, startNode(chain), { ...FOLLOWING, INDEXER_START_BLOCK: "200" });
  await tail.reach(HEAD);
  await until(() => tail.logged(/the ledger starts at block 1/).length);
  expect(await heightOf(database)).toBe(0);
});

test("the ledger command builds it, and status says how far it is", async () => {
  const { database, env } = await loaded();
  expect((await runCommand(["status"], env)).stdout).toContain(`Ledger    not started, with ${HEAD} stored blocks`);
  const { code, stdout } = await runCommand(["ledger"], env);
  expect([code, messagesIn(stdout)]).toEqual([0, ["ledger started", "ledger complete"]]);
  expect((await runCommand(["status"], env)).stdout).toContain(`Ledger    at block ${HEAD}\nBalances  exact\n`);
  expect(JSON.parse((await runCommand(["status", "--json"], env)).stdout).ledger).toEqual({
    block: HEAD,
    lag_blocks: 0,
    has_genesis: true,
    estimated: null,
    unexplained_accounts: 0,
  });
  // Neither the node nor the file is needed again.
  await database.sql`update projections set rewind_to = 0 where name = 'ledger'`;
  expect((await runCommand(["ledger"], database.env)).code).toBe(0);
  expect((await runCommand(["status"], env)).stdout).toContain(`Ledger    at block ${HEAD}\nBalances  exact\n`);
});

test("the ledger command fails with the reason when it stops short", async () => {
  const failure = (reason) => ({ code: 1, stderr: expect.stringMatching(reason) });
  const { env, node } = await loaded([
    [1, 200],
    [251, HEAD],
  ]);
  const cut = join(temporaryDirectory(), "snapshot.json");
  await Bun.write(cut, (await Bun.file(LEDGER_GENESIS_FILE).text()).slice(0, 2000));
  node.misbehaviour = withoutBlockApi;
  expect(await runCommand(["ledger"], { ...env, LEDGER_GENESIS_FILE: cut })).toMatchObject(failure(/genesis/i));
  expect(await runCommand(["ledger"], env)).toMatchObject(failure(/stops at block \d+: it needs get_block/));
  node.misbehaviour = undefined;
  expect(await runCommand(["ledger"], env)).toMatchObject(failure("stops at block 200: block 201 is not stored"));
  expect(await runCommand(["ledger"], (await loaded([[2, 10]])).env)).toMatchObject(failure("starts at block 1"));
});

test("without a genesis file the command takes opening balances from the node, if it can", async () => {
  const { chain, env: withFile } = await loaded();
  const env = { ...withFile, LEDGER_GENESIS_FILE: "" };
  chain.head = 1700;
  const behind = await runCommand(["ledger"], env);
  expect([behind.code, messagesIn(behind.stdout).at(-1)]).toEqual([0, expect.stringContaining("have no balances")]);
  chain.head = HEAD;
  const { code, stdout } = await runCommand(["ledger"], env);
  expect([code, messagesIn(stdout).at(-1)]).toEqual([0, "opening balances checked"]);
  expect((await runCommand(["status"], env)).stdout).toContain("Balances  estimated: no genesis file was given");
});

test("audit --balances works on a live node that lists no reversible block, and --repair forgets what was found", async () => {
  const startedAt = Date.now();
  const chain = await ledgerChain({
    head: () => HEAD + Math.floor((Date.now() - startedAt) / 200),
    reversibleBlocks: 20,
  });
  const database = await databaseWith(chain, [[1, HEAD - 20]]);
  const env = { ...database.env, BLURT_RPC_URL: startNode(chain).url, LEDGER_GENESIS_FILE };
  await database.sql`insert into account_checks values ('no-account', 1, 0, true, '\\x0101010102')`;
  const { code, stdout } = await runCommand(["audit", "--balances", "--repair"], env);
  expect([code, JSON.parse(stdout.trim().split("\n").at(-1))]).toMatchObject([
    0,
    { msg: "the audit found nothing unexplained", undecided_accounts: 0 },
  ]);
  const checked = (await database.sql`select name from account_checks`.values()).flat();
  expect(checked).toEqual(expect.arrayContaining(Object.keys(chain.stateAt(HEAD - 30).accounts)));
  expect(checked).not.toContain("no-account");
});

test("audit --balances passes on a chain that follows the rules, and sums up what a node has beyond them", async () => {
  const [sound, odd] = [await loaded(), await loaded()];
  const extra = { alice: -990_000n, bob: 1500n };
  odd.chain.adjust = (name, account) => ({
    ...account,
    balance: `${fromUnits(toUnits(parseAmount(account.balance, BLURT)) + (extra[name] ?? 0n), BLURT)} BLURT`,
  });
  const [passed, failed] = await Promise.all([sound, odd].map(({ env }) => runCommand(["audit", "--balances"], env)));
  const accounts = Object.keys(sound.chain.stateAt(HEAD).accounts).length;
  expect([passed.code, JSON.parse(passed.stdout.trim().split("\n").at(-1))]).toMatchObject([
    0,
    { msg: "the audit found nothing unexplained", block: HEAD, checked_accounts: accounts },
  ]);
  expect(failed.stdout).toContain('"account":"alice","msg":"unexplained: balance -990.000 BLURT"');
  expect(failed.stdout).toContain('"account":"bob","msg":"unexplained: balance +1.500 BLURT"');
  expect([failed.code, messagesIn(failed.stderr)]).toEqual([
    1,
    ["2 accounts have unexplained entries, in all: balance -988.500 BLURT"],
  ]);
  expect((await runCommand(["status"], odd.env)).stdout).toContain("2 accounts have unexplained entries");
});
