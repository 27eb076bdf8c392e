import { expect, test } from "bun:test";
import { toJson } from "@bufbuild/protobuf";
import { WalletHistoryClient } from "../../src/client/index.ts";
import { SERVICES } from "../../src/generated/v2/services.ts";
import { accountHistory } from "../../src/simulator/account-history.ts";
import { LEDGER_GENESIS_FILE, ledgerChain } from "../../src/simulator/ledger-chain.ts";
import { blocksOf, busyChain, databaseWith, startNode } from "../support/chains.ts";
import { ledgerOf } from "../support/ledger.ts";
import { startApi } from "../support/services.ts";
import { rejection } from "../support/tools.ts";
import { grpcClient, rest } from "../support/v2.ts";

const METHODS = {
  get_balances: ["balances", "getBalances"],
  get_ledger: ["ledger", "getLedger"],
  get_balance_series: ["balance-series", "getBalanceSeries"],
  get_positions: ["positions", "getPositions"],
};

async function bookedApi() {
  const chain = await ledgerChain();
  const [database, node] = [await databaseWith(chain), startNode(chain)];
  await ledgerOf(database, chain, node, LEDGER_GENESIS_FILE).build();
  return { api: await startApi(database), chain };
}

/** In snake_case, and without what protoJSON leaves out. */
function plain(value) {
  if (Array.isArray(value)) return value.map(plain);
  if (typeof value !== "object") return value;
  const isEmpty = (field) => !field || (typeof field === "object" && Object.keys(field).length === 0);
  const fields = Object.entries(value).filter(([, field]) => !isEmpty(field));
  return Object.fromEntries(fields.map(([name, field]) => [name.replace(/[A-Z]/g, "_$&").toLowerCase(), plain(field)]));
}

test("JSON-RPC, REST, gRPC and the client give the same ledger answers", async () => {
  const { api, chain } = await bookedApi();
  const wallet = grpcClient(api, SERVICES.WalletService);
  const client = new WalletHistoryClient({ indexerUrl: api.url });
  async function ask(method, params) {
    const [path, rpc] = METHODS[method];
    const answer = await api.call(method, params);
    const request = { ...params, ...(params.kinds && { kinds: params.kinds.join() }) };
    expect(plain(await rest(api, `wallet/${path}?${new URLSearchParams(request)}`))).toEqual({
      status: 200,
      ...plain(answer),
    });
    expect(plain(toJson(SERVICES.WalletService.method[rpc].output, await wallet[rpc](request)))).toEqual(plain(answer));
    // The client joins the pages of positions.
    expect(await client[rpc](params)).toEqual({
      ...answer,
      ...(rpc === "getPositions" && { next_cursor: undefined }),
      source: "indexer",
    });
    return answer;
  }

  const { accounts } = chain.stateAt(chain.head);
  const open = new Set();
  for (const [account, { balance }] of Object.entries(accounts)) {
    expect(`${(await ask("get_balances", { account })).balances.balance} BLURT`).toBe(balance);
    for (const name of Object.keys(plain(await ask("get_positions", { account })))) open.add(name);
  }
  // Every kind of position has been compared, besides the three fields of each answer.
  expect(open.size).toBe(7 + 3);

  const [from, to] = [600, 1500].map((block) => new Date(chain.header(block).time * 1000).toISOString());
  for (const account of ["alice", "initblurt", "blurt.dao"]) {
    expect((await ask("get_balances", { account, block: 0 })).block_num).toBe(0);
    expect(await ask("get_balances", { account, at: to })).toEqual(await ask("get_balances", { account, block: 1499 }));
    for (const params of [{}, { from, to, interval: "week" }])
      expect((await ask("get_balance_series", { account, ...params })).series).not.toBeEmpty();
    const entries = [];
    for (let page = {}; page.next_cursor !== null; entries.push(...page.items))
      page = await ask("get_ledger", { account, limit: 150, ...(page.next_cursor && { cursor: page.next_cursor }) });
    expect(await Array.fromAsync(client.ledger({ account }))).toEqual(entries);
  }
  const kinds = ["transaction_fee", "transfer"];
  const { items } = await ask("get_ledger", { account: "alice", from, to, kinds, limit: 200 });
  expect([...new Set(items.map(({ kind }) => kind))].sort()).toEqual(kinds);
  const { counterparty } = items.find(({ kind }) => kind === "transfer");
  const between = await ask("get_ledger", { account: "alice", counterparty });
  expect([...new Set(between.items.map((entry) => entry.counterparty))]).toEqual([counterparty]);

  expect((await client.getStatus()).ledger_block).toBe(chain.head);
  expect((await rest(api, "status/freshness")).ledgerBlock).toBe(chain.head);
  expect((await rest(api, `wallet/balances?account=alice&at=${to.replace("Z", "+00:00")}`)).blockNum).toBe(1499);
});

test("alice's uncredited rewards are what her totals have over the ledger's income, also by the node's history", async () => {
  const { api, chain } = await bookedApi();
  const { totals } = await api.call("get_reward_totals", { account: "alice" });
  expect(totals.author_reward.uncredited_amount).toBe("0.453");
  const { series } = await api.call("get_balance_series", { account: "alice", interval: "month" });
  const income = series.reduce((sum, point) => sum + Number(point.income.author_reward?.amount ?? 0), 0);
  expect(income + 0.453).toBeCloseTo(Number(totals.author_reward.amount), 4);
  const hardforks = blocksOf(chain).flatMap(({ number }) =>
    chain.replies(number).operations.filter(({ op }) => op[0] === "hardfork"),
  );
  const entriesOf = (name) => (name === "initblurt" ? [...hardforks.entries()] : chain.historyOf(name));
  const node = startNode(chain, accountHistory(entriesOf, { kind: "rocksdb" }));
  const fallback = new WalletHistoryClient({ nodeUrl: node.url });
  expect((await fallback.getRewardTotals({ account: "alice" })).totals).toEqual(totals);
});

test("a method refuses another's parameter, and the client says why no ledger answers", async () => {
  const chain = busyChain(3);
  const [api, node] = [await startApi(await databaseWith(chain)), startNode(chain)];
  const both = new WalletHistoryClient({ indexerUrl: api.url, nodeUrl: node.url });
  const account = "alice";
  for (const [asking, code, message] of [
    [() => both.getBalances({ account, to: "2021-01-01" }), -32602, /unknown parameter "to"/],
    [() => both.getBalances({ account, block: "7" }), -32602, /invalid block: expected a number/],
    [() => both.getLedger({ account, op_types: ["transfer"] }), -32602, /unknown parameter "op_types"/],
    [() => both.getPositions({ account, block: 1 }), -32602, /unknown parameter "block"/],
    [() => both.getBalances({ account }), -32603, /^history incomplete/],
    [() => new WalletHistoryClient({ nodeUrl: node.url }).getLedger({ account }), -32603, /needs an indexerUrl/],
    [() => new WalletHistoryClient({ indexerUrl: node.url }).getLedger({ account }), -32603, /a plain node/],
  ])
    expect(await rejection(asking())).toMatchObject({ code, message: expect.stringMatching(message) });
  expect((await api.reply("get_wallet_history", { account, kinds: ["transfer"] })).error.code).toBe(-32602);
});
