import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ledgerChain } from "../../src/simulator/ledger-chain.ts";
import { openPool } from "../../src/store/connection.ts";
import { fixture, startNode } from "../support/chains.ts";
import { temporaryDirectory } from "../support/cleanup.ts";
import { runCommand, startCommand } from "../support/commands.ts";
import { createDatabase } from "../support/database.ts";
import { jsonRpc } from "../support/services.ts";
import { until } from "../support/tools.ts";
import { SEAL_ENV } from "./scenario.ts";

const unpack = (name) => Buffer.from(Bun.gunzipSync(readFileSync(fixture(`schema-12/${name}.gz`)))).toString();

/** Restores a released database, and upgrades it as an operator does who has no node and no genesis file at hand. */
async function upgraded(name) {
  // Every account is checked anew, so the block of its last check is not kept.
  const released = JSON.parse(unpack(`${name}.json`), (field, value) =>
    field === "checked_block" ? undefined : value,
  );
  const database = await createDatabase({ template: "unmigrated" });
  const sql = openPool(database.writer, { max: 1, session: {} });
  await sql.unsafe(unpack(`${name}.sql`)).finally(() => sql.end());

  const env = { ...database.env };
  if (released.key) {
    Object.assign(env, SEAL_ENV, { PROOF_KEY_FILE: join(temporaryDirectory(), "key") });
    writeFileSync(env.PROOF_KEY_FILE, released.key);
  }
  for (const command of ["migrate", "ledger"]) expect(await runCommand([command], env)).toMatchObject({ code: 0 });
  return { released, env, api: jsonRpc(await startCommand(["api"], env).apiUrl()) };
}

/** Everything but the ledger's pages, whose cursors may change. */
async function expectAnswers(api, calls) {
  const others = calls.filter(({ method }) => method !== "get_ledger");
  expect(new Set(others.map(({ method }) => method)).size).toBe(4);
  for (const { method, params, result } of others)
    expect({ method, params, result: await api.call(method, params) }).toMatchObject({ method, params, result });
}

/** From the first page, and from each released cursor that is not refused, the rest of the entries follows. */
async function expectEntries(api, calls) {
  const pages = calls.filter(({ method }) => method === "get_ledger");
  expect(pages.some(({ params }) => params.cursor)).toBe(true);
  for (const [account, own] of Map.groupBy(pages, ({ params }) => params.account)) {
    for (const [at, { params }] of own.entries()) {
      const { result, error } = await api.reply("get_ledger", { ...params, limit: 200 });
      if (error && params.cursor) {
        expect(error).toMatchObject({ code: -32602, message: expect.stringMatching(/^invalid cursor/) });
        continue;
      }
      const rest = own.slice(at).flatMap((page) => page.result.items);
      expect({ error, result }).toMatchObject({
        error: undefined,
        result: { account, items: rest, next_cursor: null },
      });
    }
  }
}

test("a released database with the genesis file gives the released answers and checkpoints", async () => {
  const { released, api } = await upgraded("with-genesis");
  await expectAnswers(api, released.calls);
  await expectEntries(api, released.calls);
  expect(released.checkpoints.at(-1).height).toBe("700");
  for (const checkpoint of released.checkpoints) {
    const reply = await fetch(`${api.url}/v2/state-signature/block?height=${checkpoint.height}`);
    expect(await reply.json()).toEqual(checkpoint);
  }
});

test("a released database without the genesis file keeps the openings that a check took", async () => {
  const { released, api } = await upgraded("without-genesis");
  const isPast = ({ method, params }) => /get_ledger|series/.test(method) || (params.block ?? params.at) !== undefined;
  for (const { method, params, result } of released.calls.filter((call) => !isPast(call)))
    expect({ method, params, result: await api.call(method, params) }).toMatchObject({ method, params, result });

  // The error of estimated VESTS, which the release put in the opening or left unexplained, now lies on the power-ups.
  const past = released.calls.filter((call) => isPast(call) && call.method === "get_balances");
  expect(past.length).toBeGreaterThan(10);
  for (const { method, params, result } of past) {
    const [{ vesting_shares: vests, ...rest }, { balances }] = [result.balances, await api.call(method, params)];
    expect({ params, balances }).toMatchObject({ params, balances: rest });
    expect(Math.abs(balances.vesting_shares - vests)).toBeLessThanOrEqual(1e-5 * Math.abs(vests));
  }
});

test("what the release booked as unexplained is checked anew, and goes if the node does not bear it out", async () => {
  const { released, env, api } = await upgraded("with-genesis");
  const node = startNode(await ledgerChain({ head: 700 }));
  startCommand(["indexer"], { ...env, BLURT_RPC_URL: node.url });
  for (const account of ["alice", "bob"])
    await until(async () => (await api.call("get_ledger", { account, kinds: ["unexplained"] })).items.length === 0);
  await expectEntries(api, released.honestCalls);
});
