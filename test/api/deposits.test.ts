import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { join } from "node:path";
import { WalletHistoryClient } from "../../src/client/index.ts";
import { BLURT, fromUnits, toUnits } from "../../src/events/amounts.ts";
import { DAY_SECONDS, formatTime } from "../../src/events/time.ts";
import openApi from "../../src/generated/v2/openapi.json";
import { SERVICES } from "../../src/generated/v2/services.ts";
import { LEDGER_GENESIS_FILE, ledgerChain } from "../../src/simulator/ledger-chain.ts";
import { blocksOf, chainWith, databaseWith, openWriter, startNode, transfer } from "../support/chains.ts";
import { temporaryDirectory } from "../support/cleanup.ts";
import { linkClient } from "../support/client-package.ts";
import { ROOT, spawnProcess } from "../support/commands.ts";
import { builtLedger, ledgerOf } from "../support/ledger.ts";
import { startApi } from "../support/services.ts";
import { freePort, until } from "../support/tools.ts";
import { grpcClient, rest } from "../support/v2.ts";

const ODD = "é'\\%\u0000";
const NAMES = ["alice", "carol", ...Array.from({ length: 998 }, (_, index) => `customer-${1_000_000 + index}`)];
const chain = chainWith(90, {
  2: { transactions: [[transfer("bob", "alice", "1.000", "a"), transfer("bob", "alice", "2.000", "a")]] },
  3: { transactions: [[transfer("alice", "bob", "4.000", "a"), transfer("dave", "alice", "8.000", "A")]] },
  4: { transactions: [[transfer("dave", "carol", "16.000", "b"), transfer("dave", "alice", "32.000", "a")]] },
  70: { transactions: [[transfer("bob", "carol", "64.000", "b"), transfer("alice", "bob", "0.001", ODD)]] },
});

test("history is filtered by direction and exact memo on every transport, and sums refuse both", async () => {
  const api = await startApi(await databaseWith(chain));
  const wallet = grpcClient(api, SERVICES.WalletService);
  for (const [filters, amounts] of [
    [{}, [0.001, 32, 8, 4, 2, 1]],
    [{ direction: "in" }, [32, 8, 2, 1]],
    [{ direction: "out" }, [0.001, 4]],
    [{ memo: "a" }, [32, 4, 2, 1]],
    [{ memo: "a", direction: "in" }, [32, 2, 1]],
    [{ memo: "a", counterparty: "bob" }, [4, 2, 1]],
    [{ counterparty: "dave" }, [32, 8]],
    [{ memo: ODD }, [0.001]],
    [{ memo: "a " }, []],
  ]) {
    const params = { account: "alice", ...filters };
    for (const items of [
      await api.history({ ...params, limit: 1 }),
      (await rest(api, `wallet/history?${new URLSearchParams(params)}`)).items ?? [],
      (await wallet.getHistory(params)).items,
    ])
      expect(items.map(({ amount }) => Number(amount))).toEqual(amounts);
  }
  for (const path of ["history?direction=up", "history?memo=", "reward-totals?memo=a", "balance-series?direction=in"])
    expect((await rest(api, `wallet/${path}&account=alice`)).status).toBe(400);
});

test("the ledger is filtered by direction and exact memo", async () => {
  const booked = await ledgerChain();
  const database = await databaseWith(booked);
  await ledgerOf(database, booked, startNode(booked), LEDGER_GENESIS_FILE).build();
  const api = await startApi(database);
  const client = new WalletHistoryClient({ indexerUrl: api.url });
  const list = (filters) => Array.fromAsync(client.ledger({ account: "alice", ...filters }));
  const transfers = await list({ kinds: ["transfer"] });
  for (const [direction, sign] of Object.entries({ in: 1, out: -1 })) {
    const expected = transfers.filter(({ changes }) => Math.sign(changes.balance) === sign);
    expect(expected.length).toBeGreaterThan(0);
    expect(await list({ kinds: ["transfer"], direction })).toEqual(expected);
  }
  const all = await list({});
  const { memo } = all.findLast((entry) => entry.memo);
  expect(await list({ memo })).toEqual(all.filter((entry) => entry.memo === memo));
});

test("one gRPC stream watches 1,000 accounts and tells its progress, and 1,001 are refused", async () => {
  const api = await startApi(await databaseWith(chain));
  const seen = [];
  const client = grpcClient(api, SERVICES.AvailabilityService);
  for await (const { event, completeBlock } of client.streamAccounts({ accounts: NAMES, from: 4 })) {
    if (event) seen.push(event.amount);
    if (completeBlock === 90) break;
  }
  expect(seen).toEqual(["16.000", "32.000", "64.000", "0.001"]);
  for (const accounts of [[], [...NAMES, "bob"], ["alice", "?"]]) {
    const refusal = await rest(api, "availability/stream/accounts", {
      method: "POST",
      body: JSON.stringify({ accounts }),
    });
    expect([refusal.status, refusal.error.message]).toEqual([400, expect.stringContaining("accounts")]);
  }
});

const DOC = await Bun.file(join(ROOT, "docs/deposits.md")).text();
const blocksIn = (language) =>
  [...DOC.matchAll(new RegExp(`\`{3}${language}\\n([^]*?)\`{3}`, "g"))].map(([, code]) => code);
const [[DEPOSITS_JS], [DEPOSITS_PY, BOOKS_PY]] = [blocksIn("js"), blocksIn("python")];
const PROGRAMS = {
  JavaScript: {
    argv: [process.execPath, "deposits.js"],
    code: DEPOSITS_JS,
    crash: ["savePlace(event.id)", 'if (event.amount === "2.000") process.kill(process.pid, "SIGKILL"); $&'],
  },
  Python: {
    // Without site packages.
    argv: ["python3", "-S", "deposits.py"],
    code: DEPOSITS_PY,
    crash: [/^( +)db.execute\("replace/m, '$1if event and event["amount"] == "2.000": os.kill(os.getpid(), 9)\n$&'],
  },
};

test("the doc has no program that is not run here", () => {
  expect(DOC.match(/(?<=^```)\w+/gm)).toEqual(["js", "python", "python", "console", "console"]);
});

test.each(Object.keys(PROGRAMS))(
  "the program in %s credits each deposit once, across a crash and an outage",
  async (name) => {
    const { argv, code, crash } = PROGRAMS[name];
    const database = await databaseWith(chain, [[1, 60]]);
    const address = { API_BIND_PORT: `${freePort()}` };
    const api = await startApi(database, address);
    const cwd = temporaryDirectory();
    await linkClient(cwd);
    async function start(program, accounts = NAMES.join()) {
      await Bun.write(join(cwd, argv.at(-1)), program);
      return spawnProcess(argv, { INDEXER_URL: api.url, ACCOUNTS: accounts, FIRST_BLOCK: "1" }, { cwd });
    }
    const refused = await (await start(code, "alice,?")).finished();
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("invalid account") });
    const crashing = (await start(code.replace(...crash))).child;
    await crashing.exited;
    expect(crashing.signalCode).toBe("SIGKILL");
    using books = new Database(join(cwd, "deposits.sqlite"));
    books.run("pragma busy_timeout = 5000");
    const balances = () => books.query("select * from balances order by 1, 2").values();
    const place = () => books.query("select id from place").get().id;
    expect(balances()).toEqual([["alice", "a", 1000]]);
    const running = await start(code);
    await until(() => place() === "60");
    await api.stop();
    await running.waitFor(/trying again/);
    await (await openWriter(database, chain)).write(blocksOf(chain, 61, 90));
    await startApi(database, address);
    await until(() => place() === "90");
    expect(balances()).toEqual([
      ["alice", "A", 8000],
      ["alice", "a", 35_000],
      ["carol", "b", 80_000],
    ]);
  },
);

/** Runs books.py against the recorded chain, up to a block. It gives the verdict, or else the complaint. */
async function booksAt(head = undefined) {
  const booked = await ledgerChain(head && { head });
  const api = await startApi((await builtLedger(booked)).database);
  const cwd = temporaryDirectory();
  await Bun.write(join(cwd, "books.py"), BOOKS_PY);
  async function run(...args) {
    const argv = ["python3", "-S", "books.py", ...args.map(String)];
    const { code, stdout, stderr } = await spawnProcess(argv, { INDEXER_URL: api.url }, { cwd }).finished();
    return code === 0 ? JSON.parse(stdout) : stdout + stderr;
  }
  const held = (name, block) => toUnits(booked.stateAt(block).accounts[name].balance.split(" ")[0]);
  const timeOf = (block, later = 0) => formatTime(booked.header(block).time + later).slice(0, -1);
  return { run, held, timeOf, api, last: booked.irreversible };
}

const PAYMENT = { id: "7c78146e93e24ab324b54c00c556ba37f15c557f", block: 967 };

test("the doc's commands print what it shows, and the figures are the node's", async () => {
  const { run, held } = await booksAt();
  const verdicts = [];
  for (const example of blocksIn("console")) {
    const [command, shown] = example.split("\n");
    verdicts.push(await run(...command.split(" ").slice(3)));
    expect(verdicts.at(-1)).toEqual(JSON.parse(shown));
  }
  const [{ sent, fee, block }] = verdicts;
  expect([block, sent]).toEqual([PAYMENT.block, "12.847"]);
  expect(toUnits(sent) + toUnits(fee)).toBe(held("alice", block - 1) - held("alice", block));
});

test("a withdrawal fails only once the ledger has passed its expiration", async () => {
  const { run, timeOf, api, last } = await booksAt(PAYMENT.block);
  expect(last).toBe(PAYMENT.block);
  const [lost, now] = ["1".repeat(40), timeOf(last)];
  // Missed blocks can put a transaction in a block that is later than its expiration.
  for (const expiration of [timeOf(last, 3000), timeOf(last, -1)])
    expect(await run("withdrawal", "alice", PAYMENT.id, expiration)).toMatchObject({ status: "confirmed" });
  for (const [later, status] of [
    [3 * DAY_SECONDS, "pending"],
    [0, "pending"],
    [-1, "failed"],
  ])
    expect(await run("withdrawal", "alice", lost, timeOf(last, later))).toEqual({ status });
  const { items } = await api.call("get_ledger", { account: "alice", trx_id: PAYMENT.id, kinds: ["transfer"] });
  for (const account of ["dormant", items[0].counterparty])
    expect(await run("withdrawal", account, PAYMENT.id, timeOf(last, -1))).toContain("no withdrawal of this account");
  expect(await run("withdrawal", "alicce", PAYMENT.id, now)).toBe("no such account\n");
  expect(await run("withdrawal", "alice", "caca", now)).toStartWith("invalid trx_id");
  await api.stop();
  expect(await run("withdrawal", "alice", lost, timeOf(last, -1))).toContain("refused");
});

test("a reconciliation finds a thousandth either way, and gives no verdict beyond the ledger", async () => {
  const { run, held, timeOf, last } = await booksAt();
  const { block } = PAYMENT;
  const total = held("alice", block) + held("bob", block);
  const reconcile = (when, off = 0n) => run("reconcile", "alice,bob", when, fromUnits(total + off, BLURT));
  for (const when of [block, timeOf(block, 1)])
    expect(await reconcile(when)).toEqual({ status: "agrees", block, surplus: "0.000", basis: "exact" });
  expect(await reconcile(block, 1n)).toMatchObject({ status: "differs", surplus: "-0.001" });
  expect(await reconcile(block, -1n)).toMatchObject({ status: "differs", surplus: "0.001" });
  expect(await reconcile(last + 1)).toStartWith("history incomplete");
  expect(await run("reconcile", "alice,bobb", block, "1")).toBe("no such account\n");
});

test("the API's description marks account as required, with an example", () => {
  const [account] = openApi.paths["/v2/wallet/history"].get.parameters;
  expect(account).toMatchObject({ name: "account", required: true, examples: { default: { value: "blurt.dao" } } });
});
