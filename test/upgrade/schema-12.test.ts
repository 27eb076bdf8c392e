import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openPool } from "../../src/store/connection.ts";
import { fixture } from "../support/chains.ts";
import { temporaryDirectory } from "../support/cleanup.ts";
import { runCommand, startCommand } from "../support/commands.ts";
import { createDatabase } from "../support/database.ts";
import { jsonRpc } from "../support/services.ts";
import { SEAL_ENV } from "./scenario.ts";

const unpack = (name) => Buffer.from(Bun.gunzipSync(readFileSync(fixture(`schema-12/${name}.gz`)))).toString();

/** Restores a released database, and upgrades it as an operator does who has no node and no genesis file at hand. */
async function upgraded(name) {
  const released = JSON.parse(unpack(`${name}.json`));
  const database = await createDatabase({ template: "unmigrated" });
  const sql = openPool(database.writer, { max: 1, session: {} });
  await sql.unsafe(unpack(`${name}.sql`)).finally(() => sql.end());

  const env = { ...database.env, LEDGER_ENABLED: "true" };
  if (released.key) {
    Object.assign(env, SEAL_ENV, { PROOF_KEY_FILE: join(temporaryDirectory(), "key") });
    writeFileSync(env.PROOF_KEY_FILE, released.key);
  }
  for (const command of ["migrate", "ledger"]) expect(await runCommand([command], env)).toMatchObject({ code: 0 });
  return { released, api: jsonRpc(await startCommand(["api"], env).apiUrl()) };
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
  await expectAnswers(api, released.calls);
  await expectEntries(api, released.calls);
});
