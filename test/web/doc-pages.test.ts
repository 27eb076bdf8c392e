// The API's description and the two pages that show it, on a recorded chain with its ledger.
import { beforeAll, expect, test } from "bun:test";
import { ledgerChain } from "../../src/simulator/ledger-chain.ts";
import { refreshBalances } from "../../src/store/balances/refresh.ts";
import { storePrices } from "../../src/store/prices.ts";
import { Session } from "../../src/store/session.ts";
import { browserTest, shareSite } from "./site.ts";

const site = shareSite(await ledgerChain(), { ledger: true, segmentBlocks: 600 });
beforeAll(async () => {
  await storePrices(site.database.sql, "EUR", new Map([[18_700, "0.01"]]));
  await using session = new Session(site.database.writer, 30_000);
  await session.run(refreshBalances);
});

test("every route marks what it requires, and its examples alone make a valid request", async () => {
  const { paths, components } = await (await fetch(`${site.url}/v2/docs/openapi.json`)).json();
  expect(Object.keys(paths)[0]).toBe("/v2/wallet/history");
  const unanswered = {};
  for (const [path, { get, post }] of Object.entries(paths)) {
    const body = post?.requestBody.content["application/json"];
    const given = get?.parameters.filter(({ examples }) => examples);
    const example =
      body?.example ?? Object.fromEntries(given.map(({ name, examples }) => [name, examples.default.value]));
    const required = get
      ? get.parameters.filter(({ required }) => required).map(({ name }) => name)
      : components.schemas[body.schema.$ref.split("/").at(-1)].required;
    const statusOf = async (fields) => {
      const leave = new AbortController();
      const { status } = await (get
        ? fetch(`${site.url}${path}?${new URLSearchParams(fields)}`, { signal: leave.signal })
        : fetch(site.url + path, { method: "POST", body: JSON.stringify(fields), signal: leave.signal }));
      leave.abort();
      return status;
    };
    const status = await statusOf(example);
    expect([path, status]).not.toEqual([path, 400]);
    if (status !== 200) unanswered[path.slice(4)] = status;
    else
      for (const name of required) {
        const { [name]: _, ...rest } = example;
        expect([path, name, await statusOf(rest)]).toEqual([path, name, 400]);
      }
  }
  // Those that need a node, or are turned off.
  expect(Object.keys(unanswered).filter((path) => !/^(token|config|database|submit)\/|upstream/.test(path))).toEqual(
    [],
  );
});

browserTest(
  "the page links to both doc pages, whose first request works",
  async () => {
    const { page, go } = await site.open("");
    const answerTo = async (button) => {
      const [reply] = await Promise.all([page.waitForResponse(/\/v2\/wallet\/history/), button.click()]);
      return [reply.status(), (await reply.json()).account];
    };
    await page.getByRole("link", { name: "Swagger UI" }).click();
    await page.locator(".opblock-summary-description").first().click();
    await page.locator(".parameter__name.required").getByText("account").waitFor();
    expect(await answerTo(page.getByRole("button", { name: "Execute" }))).toEqual([200, "blurt.dao"]);
    await go("");
    page.setDefaultTimeout(60_000);
    await page.getByRole("link", { name: "Scalar" }).click();
    await page
      .getByRole("button", { name: /Test Request/ })
      .first()
      .click();
    expect(await answerTo(page.getByRole("button", { name: /^Send/ }).first())).toEqual([200, "blurt.dao"]);
  },
  120_000,
);
