import { expect, test } from "bun:test";
import { LEDGER_GENESIS_FILE, ledgerChain } from "../../src/simulator/ledger-chain.ts";
import { CHROMIUM, openPage } from "../support/browser.ts";
import { databaseWith, startNode } from "../support/chains.ts";
import { ledgerOf } from "../support/ledger.ts";
import { startApi } from "../support/services.ts";

test.skipIf(!CHROMIUM)("the page shows an account's books, and says what is wrong with a search", async () => {
  const chain = await ledgerChain();
  const database = await databaseWith(chain);
  const ledger = ledgerOf(database, chain, startNode(chain), LEDGER_GENESIS_FILE);
  await ledger.build();
  const api = await startApi(database, { WALLET_API_MAX_RANGE_DAYS: "366" });
  const { page, problems } = await openPage({ viewport: { width: 1100, height: 1500 } });
  const open = (query) => page.goto(`${api.url}/?${query}`);
  const search = async (account) => {
    await page.getByLabel("Account", { exact: true }).fill(account);
    await page.keyboard.press("Enter");
  };
  const entries = page.locator("#entries li");

  await open("account=alice");
  await page.locator("#income-body canvas").waitFor();
  await page.getByText("Older entries").waitFor();
  const { balances } = await ledger.ask.balances({ account: "alice" });
  expect((await page.locator("#holdings dd").first().textContent()).replaceAll(",", "")).toBe(
    `${balances.balance} BLURT`,
  );
  await page.getByText("Older entries").click();
  await entries.nth(39).waitFor();
  await page.getByLabel("Chart interval").selectOption("month");
  await page.getByText("Owned at the end of each month").waitFor();
  expect(await entries.count()).toBe(40);
  await page.setViewportSize({ width: 320, height: 700 });
  await page.waitForFunction(() => document.documentElement.scrollWidth === 320);

  await open("account=alice&to=2021-07-19");
  const income = await page.locator("#income-body dl").textContent();
  await open("account=alice&from=2020-01-01&to=2021-07-19&counterparty=bob");
  expect(await page.locator("#income-body dl").textContent()).toBe(income);
  await entries.first().waitFor();
  expect(new Set(await entries.locator("a").allTextContents())).toEqual(new Set(["bob"]));
  await page.getByLabel("From", { exact: true }).fill("2020-07-05");
  expect(await page.locator("#export a").first().getAttribute("href")).toMatch(/from=2020-07-05.*counterparty=bob/);
  const [download] = await Promise.all([page.waitForEvent("download"), page.locator("#export a").first().click()]);
  expect(await download.failure()).toBeNull();
  expect(download.suggestedFilename()).toMatch(/alice.*\.xlsx$/);

  await open("account=blurt.dao");
  await page.locator("#income-body dt").getByText("Treasury funding").waitFor();
  await search("alcie");
  await page.getByText("No such account").waitFor();
  await open("account=alice&from=2020-07-06&to=2020-07-05");
  expect(await page.getByRole("alert").allTextContents()).toEqual(["From is after To."]);
  expect(problems).toEqual([]);

  await open("account=alice");
  await entries.first().waitFor();
  await page.route(`${api.url}/**`, (route) => route.abort());
  await page.locator("#export a").first().click();
  await page.getByText("Nothing was exported").waitFor();
  await page.route(`${api.url}/`, () => {});
  await search("bob");
  expect(await page.locator("#state").textContent()).toBe("Loading…");
  expect(await page.locator("#results").isVisible()).toBe(false);
});
