import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { join } from "node:path";
import { WalletHistoryClient } from "../../src/client/index.ts";
import openApi from "../../src/generated/v2/openapi.json";
import { SERVICES } from "../../src/generated/v2/services.ts";
import { LEDGER_GENESIS_FILE, ledgerChain } from "../../src/simulator/ledger-chain.ts";
import { blocksOf, chainWith, databaseWith, openWriter, startNode, transfer } from "../support/chains.ts";
import { afterTest, temporaryDirectory } from "../support/cleanup.ts";
import { linkClient } from "../support/client-package.ts";
import { ROOT } from "../support/commands.ts";
import { ledgerOf } from "../support/ledger.ts";
import { startApi } from "../support/services.ts";
import { until } from "../support/tools.ts";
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

test("the documented program credits each deposit once, though it is killed between a credit and its place", async () => {
  const database = await databaseWith(chain, [[1, 60]]);
  const api = await startApi(database);
  const [, code] = /```js\n([\s\S]*?)```/.exec(await Bun.file(join(ROOT, "docs/deposits.md")).text());
  const cwd = temporaryDirectory();
  await linkClient(cwd);
  async function start(program) {
    await Bun.write(join(cwd, "deposits.js"), program);
    const env = { INDEXER_URL: api.url, ACCOUNTS: NAMES.join(), FIRST_BLOCK: "1" };
    const child = Bun.spawn([process.execPath, "deposits.js"], { cwd, env });
    afterTest(() => child.kill());
    return child;
  }
  const crash = 'if (event.amount === "2.000") process.kill(process.pid, "SIGKILL");';
  const crashing = await start(code.replace("savePlace(event.id)", `${crash} $&`));
  await crashing.exited;
  expect(crashing.signalCode).toBe("SIGKILL");
  using books = new Database(join(cwd, "deposits.sqlite"));
  const balances = () => books.query("select * from balances order by 1, 2").values();
  const place = () => books.query("select id from place").get().id;
  expect(balances()).toEqual([["alice", "a", 1000]]);
  await start(code);
  await until(() => place() === "60");
  await (await openWriter(database, chain)).write(blocksOf(chain, 61, 90));
  await until(() => place() === "90");
  expect(balances()).toEqual([
    ["alice", "A", 8000],
    ["alice", "a", 35_000],
    ["carol", "b", 80_000],
  ]);
});

test("the API's description marks account as required, with an example", () => {
  const [account] = openApi.paths["/v2/wallet/history"].get.parameters;
  expect(account).toMatchObject({ name: "account", required: true, examples: { default: { value: "blurt.dao" } } });
});
