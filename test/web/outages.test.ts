// The page while its server hangs or is away.
import { expect } from "bun:test";
import { chainWith, transfer } from "../support/chains.ts";
import { browserTest, download, search, sentences, shareSite } from "./site.ts";

const chain = chainWith(4, { 2: { transactions: [[transfer("alice", "bob")]] } });
const site = shareSite(chain, { ledger: true, segmentBlocks: 2 });

browserTest("a new search hides the last account at once, though the server hangs", async () => {
  const { page } = await site.open("account=alice");
  await sentences(page);
  await page.route(`${site.url}/`, () => {});
  await search(page, "bob");
  expect(await page.locator("main > :visible:not(#filters)").allInnerTexts()).toEqual(["Loading…"]);
  expect(await page.getByText("Export workbook").getAttribute("href")).toContain("account=bob");
});

browserTest(
  "with the server down an export says so, and when it is back everything returns with no press",
  async () => {
    const { page } = await site.open("account=alice");
    await sentences(page);
    await page.locator("#balance canvas").waitFor();
    await site.stop();
    await page.getByText("Export workbook").click();
    await page.getByText("Nothing was exported: the indexer did not answer.").waitFor();
    await page.getByLabel("Chart interval").selectOption("month");
    await page.locator("#income-body").getByRole("button", { name: "Try again" }).waitFor();
    await page.locator("#freshness").getByText("does not answer").waitFor();
    await site.start();
    for (const text of ["Owned at the end of each month", "Closing balance", "✓ verified"])
      await page.getByText(text).waitFor();
    await site.stop();
    await page.getByLabel("Show").selectOption("transfers");
    await page.locator("#state").getByRole("button", { name: "Try again" }).waitFor();
    await site.start();
    expect(await sentences(page)).toEqual(["Sent 1.000 BLURT to @bob"]);
    expect(await page.getByRole("button", { name: "Try again" }).count()).toBe(0);
  },
);

browserTest("one press loads every part that failed", async () => {
  const { page, go } = await site.open("");
  await page.route(`${site.url}/`, (route) =>
    /get_ledger|get_balance_series/.test(route.request().postData()) ? route.abort() : route.continue(),
  );
  await go("account=alice");
  const retry = page.getByRole("button", { name: "Try again" });
  await retry.nth(1).waitFor();
  await page.unroute(`${site.url}/`);
  await retry.first().click();
  await page.getByText("Closing balance").waitFor();
  expect(await sentences(page)).toContain("Sent 1.000 BLURT to @bob");
});

browserTest("a new period takes the old charts away at once, though the server hangs", async () => {
  const { page } = await site.open("account=alice");
  await page.locator("#balance canvas").waitFor();
  await page.route(`${site.url}/`, () => {});
  await page.getByRole("button", { name: "Last year" }).click();
  expect(await page.locator("#balance-body, #income-body").allTextContents()).toEqual(["Loading…", "Loading…"]);
});

browserTest("an export waits out the rate limit", async () => {
  const { page } = await site.open("account=alice");
  await page.route(/export\.csv/, (route) => route.fulfill({ status: 429, body: "rate limit exceeded" }), { times: 2 });
  expect((await download(page, "CSV")).text).toContain("bob");
});
