import { expect, test } from "bun:test";
import { gunzipSync } from "node:zlib";
import { ledgerChain } from "../../src/simulator/ledger-chain.ts";
import { recordedFile } from "../../src/simulator/ledger-recording.ts";
import { fixture, startNode } from "../support/chains.ts";
import { ask, call, post } from "../support/node-calls.ts";

test.each([
  ["get_block", "blocks.jsonl.gz"],
  ["get_ops_in_block", "ops.jsonl.gz"],
])("%s gives the recorded bytes, those that are not UTF-8 too", async (method, file) => {
  const lines = gunzipSync(await Bun.file(recordedFile(file)).bytes())
    .toString("latin1")
    .trimEnd()
    .split("\n");
  const reply = await post(
    startNode(await ledgerChain()),
    lines.map((_, id) => call(method, [id + 1], id)),
  );
  const bytes = Buffer.from(await reply.arrayBuffer());
  const expected = `[${lines.map((line, id) => `{"jsonrpc":"2.0","result":${line},"id":${id}}`)}]`;
  expect(bytes.equals(Buffer.from(expected, "latin1"))).toBe(true);
  expect(bytes.toString()).toContain("\ufffd");
});

test("get_accounts gives what the real node gave, follows the head, and can be altered", async () => {
  const chain = await ledgerChain({ pending: false, lag: false });
  const node = startNode(chain);
  const real = await Bun.file(fixture("ledger/accounts.json")).json();
  const names = real.map(({ name }) => name);
  expect(real).toMatchObject((await ask(node, "get_accounts", [...names, "nobody"])).result);
  expect((await ask(node, "lookup_accounts", "", 1000)).result).toEqual(names);
  expect((await ask(node, "lookup_accounts", names[3], 2)).result).toEqual(names.slice(3, 5));
  expect((await ask(node, "lookup_accounts", "", 1001)).error.code).toBe(-32003);
  chain.head = 0;
  chain.adjust = (_, account) => ({ ...account, savings_balance: "1.000 BLURT" });
  expect((await ask(node, "get_accounts", ["alice"])).result).toMatchObject([
    { balance: "354118.537 BLURT", savings_balance: "1.000 BLURT" },
  ]);
});

test("get_account_history pages an account's operations up to the head", async () => {
  const chain = await ledgerChain();
  const node = startNode(chain);
  const { result } = await ask(node, "get_account_history", "erin", -1, 2);
  expect(result.map(([, { op }]) => op[0])).toEqual(["escrow_dispute", "escrow_release"]);
  chain.head = 1000;
  const [[index, { block }]] = (await ask(node, "get_account_history", "erin", -1, 1)).result;
  expect(index).toBeLessThan(result[0][0]);
  expect(block).toBeLessThanOrEqual(1000);
});
