// The doc pages' examples, on the demo that they are written for.
import { expect, test } from "bun:test";
import { CHROMIUM, openPage } from "../support/browser.ts";
import { spawnProcess, startCommand } from "../support/commands.ts";
import { jsonRpc } from "../support/services.ts";
import { until } from "../support/tools.ts";

const RELAYED = "/v2/submit/transaction";
/** Its example gets its height in the browser. */
const RECENT = "/v2/merklized-state/account-path";

async function startDemo() {
  const demo = startCommand(["demo"], { LEDGER_ENABLED: "true", PROOF_SEALING: "true" });
  const url = await demo.apiUrl();
  await demo.waitFor(/The demo is running/);
  const get = async (path) => (await fetch(url + path)).json();
  await until(async () => (await get("/v2/state-signature/books")).height > 1774, 50_000);
  await until(async () => (await get("/v2/wallet/top-accounts")).items, 50_000);
  return { demo, url, get, paths: (await get("/v2/docs/openapi.json")).paths };
}

function queryOf({ parameters }) {
  const given = parameters.filter(({ examples }) => examples);
  return new URLSearchParams(given.map(({ name, examples }) => [name, examples.default.value]));
}

test("every example is answered, the books' with figures, and each stream's curl command prints a message", async () => {
  const { demo, url, get, paths } = await startDemo();
  const answers = {};
  for (const [path, { get: query, post }] of Object.entries(paths)) {
    if (path === RECENT) continue;
    const { summary, description, responses } = query ?? post;
    if (responses[200].content["text/event-stream"]) {
      expect(summary).toContain("curl -N");
      const command = /^curl -N .*/m.exec(description)[0].replace("http://127.0.0.1:8090", url);
      const curl = spawnProcess(["sh", "-c", `exec ${command}`], {});
      await curl.waitFor(/^data: \{"id"/m);
      await curl.kill("SIGTERM");
      continue;
    }
    const reply = await (query
      ? fetch(`${url}${path}?${queryOf(query)}`)
      : fetch(url + path, {
          method: "POST",
          body: JSON.stringify(post.requestBody.content["application/json"].example),
        }));
    answers[path] = await reply.json();
    expect([path, answers[path].error?.code]).toEqual([path, path === RELAYED ? 404 : undefined]);
  }
  expect(paths[RELAYED].post.description).toContain("404");
  expect(answers["/v2/wallet/ledger"].items.map(({ kind }) => kind).sort()).toEqual(["transaction_fee", "transfer"]);
  expect(answers["/v2/wallet/top-accounts"].items).toHaveLength(10);
  expect(answers["/v2/wallet/balance-series"].series.map(({ fiatValue }) => fiatValue > 0)).toEqual(
    Array(6).fill(true),
  );

  expect(demo.output()).toContain("Its EUR prices are made up.");
  expect((await get("/v2/wallet/currencies")).items).toMatchObject([
    { currency: "EUR", firstDay: "2020-07-04", madeUp: true },
  ]);
  const series = await jsonRpc(url).call("get_balance_series", { account: "alice", interval: "week", currency: "EUR" });
  expect(series.days_without_price).toEqual([]);
}, 120_000);

test.skipIf(!CHROMIUM)(
  "Swagger UI sends every route's example as it stands, and it is answered",
  async () => {
    const { url, paths } = await startDemo();
    const { page } = await openPage();
    await page.goto(`${url}/v2`);
    for (const [path, { get, post }] of Object.entries(paths)) {
      const { operationId, tags } = get ?? post;
      const block = page.locator(`#operations-${tags[0]}-${operationId}`);
      const toggle = () => block.locator(".opblock-summary-control").dispatchEvent("click");
      await toggle();
      const [reply] = await Promise.all([
        page.waitForResponse((response) => new URL(response.url()).pathname === path),
        block.locator("button.execute").click(),
      ]);
      expect([path, reply.status()]).toEqual([path, path === RELAYED ? 404 : 200]);
      if (get && path !== RECENT) expect(`${new URL(reply.url()).searchParams}`).toBe(`${queryOf(get)}`);
      await toggle();
    }
  },
  240_000,
);

// It is too slow to go through every route.
test.skipIf(!CHROMIUM)(
  "Scalar sends optional parameters, a body and the newest height",
  async () => {
    const { url, paths } = await startDemo();
    const { page } = await openPage();
    page.setDefaultTimeout(60_000);
    const wallet = ["ledger", "balance-series", "top-accounts"].map((name) => `/v2/wallet/${name}`);
    for (const path of [...wallet, "/v2/availability/block-ranges", RECENT]) {
      const { get, post } = paths[path];
      const id = `tag/${(get ?? post).tags[0].toLowerCase()}/${get ? "GET" : "POST"}${path}`;
      await page.goto("about:blank");
      await page.goto(`${url}/v2/scalar#${id}`);
      await page
        .locator(`[id$="${id}"]`)
        .getByRole("button", { name: /Test Request/ })
        .click();
      const [reply] = await Promise.all([
        page.waitForResponse((response) => new URL(response.url()).pathname === path),
        page.getByRole("button", { name: /^Send/ }).first().click(),
      ]);
      expect([path, reply.status()]).toEqual([path, 200]);
      if (wallet.includes(path)) expect(`${new URL(reply.url()).searchParams}`).toBe(`${queryOf(get)}`);
    }
  },
  240_000,
);
