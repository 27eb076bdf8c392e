import { expect, test } from "bun:test";
import { CHROMIUM, openPage } from "../support/browser.ts";
import { chainWith, curation, databaseWith, recordedChain, startNode, transfer } from "../support/chains.ts";
import { startApi } from "../support/services.ts";

const MARKUP = '<img src=x onerror="document.title=1"><b>hi</b>';
const browserTest = test.skipIf(!CHROMIUM);
const rows = async (page) => {
  await page
    .locator("#history-state")
    .getByText(/That is all|No events|Show older/)
    .waitFor();
  return page.locator("#events li > p:first-child").allTextContents();
};

// Block n is at noon on day n of March.
const chain = chainWith(
  9,
  {
    2: { transactions: [[transfer("bob", "ann", "10.000", MARKUP)], [transfer("ann", "ann", "1234.500")]] },
    4: { virtual: [curation("ann", "2.500000")] },
    6: { virtual: Array(60).fill(curation("ann")) },
  },
  { timeOf: (number) => Date.UTC(2024, 2, number, 12) / 1000 },
);

test("GET gives a browser the page under a strict policy, and a JSON-RPC client -32600", async () => {
  const api = await startApi(await databaseWith(chain));
  const policy = (await fetch(api.url, { headers: { accept: "text/html,*/*" } })).headers.get(
    "content-security-policy",
  );
  expect(policy).toStartWith("default-src 'none'");
  expect(policy).not.toContain("unsafe");
  expect((await (await fetch(api.url)).json()).error.code).toBe(-32600);
});

browserTest("search, paging, filters, the URL and export work by keyboard, and a memo stays text", async () => {
  const api = await startApi(await databaseWith(chain), { BLURT_RPC_URL: startNode(chain).url });
  const { page, problems } = await openPage();
  await page.goto(api.url);
  await page.getByText("Complete from the start").waitFor();
  await page.keyboard.press("Tab");
  await page.keyboard.type("@Ann\n");
  expect(await rows(page)).toHaveLength(50);
  await page.getByRole("button", { name: "Show older" }).press("Enter");
  expect((await rows(page)).slice(-2)).toEqual(["Sent 1,234.500 BLURT to self", "Received 10.000 BLURT from bob"]);
  expect(await rows(page)).toHaveLength(63);
  expect(await page.locator(".memo").textContent()).toBe(MARKUP);
  await page.locator("dl").getByText("2.500060 VESTS", { exact: true }).waitFor();
  await page.getByText("2.500 Blurt Power at 1.000001046810 BLURT each, the rate of 2024-03-09 12:00").waitFor();
  expect(await page.locator("#rewards canvas").count()).toBeGreaterThan(0);

  await page.getByLabel("From", { exact: true }).fill("2024-03-04");
  await page.getByLabel("To, inclusive").fill("2024-03-04");
  await page.getByLabel("Show").selectOption("curation");
  await page.reload();
  expect(await rows(page)).toEqual(["Earned 2.500000 VESTS for curating @bob/a-post"]);
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Export CSV").press("Enter")]);
  expect((await Bun.file(await download.path()).text()).trim().split("\r\n")).toHaveLength(2);
  await page.goBack();
  await page.getByRole("button", { name: "Show older" }).waitFor();
  expect(problems).toEqual([]);
});

browserTest("empty, partial and failed answers each say so, and a failure can be retried", async () => {
  const api = await startApi(await databaseWith(chain, [[3, 9]]));
  const { page } = await openPage();
  await page.goto(`${api.url}/?account=nobody`);
  for (const text of [
    "No events match",
    "No rewards in this period",
    "reach back only to 2024-03-03",
    "Balances, fees and some income are missing",
  ])
    await page.getByText(text).waitFor();
  await page.goto(`${api.url}/?account=a!`);
  expect(await page.getByRole("alert").first().textContent()).toStartWith("Invalid account");
  let down = true;
  await page.route(`${api.url}/`, (route) =>
    down && route.request().postData().includes("get_wallet_history") ? route.abort() : route.continue(),
  );
  await page.goto(`${api.url}/?account=ann`);
  await page.getByText("could not answer").waitFor();
  down = false;
  await page.getByRole("button", { name: "Try again" }).click();
  expect(await rows(page)).toHaveLength(50);
});

browserTest("the recording reads well on a dark phone, escrow included", async () => {
  const api = await startApi(await databaseWith(await recordedChain()), { BLURT_RPC_URL: startNode(chain).url });
  const { page, problems } = await openPage({ viewport: { width: 340, height: 700 }, colorScheme: "dark" });
  await page.goto(`${api.url}/?account=alice`);
  const sentences = await rows(page);
  expect(sentences).toContain("Paid 60.000 BLURT from escrow to bob");
  expect(sentences.join()).not.toMatch(/null |undefined|^,|,,/);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(340);
  expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe("rgb(22, 23, 26)");
  expect(problems).toEqual([]);
});

browserTest("rows that take look-ups settle within the default rate limit, and a long period is exported", async () => {
  const request = (request_id) => [
    ["transfer_from_savings", { from: "ann", to: "bob", request_id, amount: "1.000 BLURT", memo: "" }],
  ];
  const fill = (to_account, vests) => [
    "fill_vesting_withdraw",
    { from_account: "ann", to_account, withdrawn: `${vests}.000000 VESTS`, deposited: `${vests}.000 BLURT` },
  ];
  const busy = chainWith(2, {
    1: { transactions: Array.from({ length: 20 }, (_, id) => request(id)) },
    2: { virtual: [fill("bob", 7), fill("ann", 3)] },
  });
  const api = await startApi(await databaseWith(busy), { WALLET_API_RATE_RPS: "" });
  const { page } = await openPage();
  await page.goto(`${api.url}/?account=ann`);
  expect((await rows(page))[0]).toBe("Powered down 3.000000 VESTS to 3.000 BLURT, and routed 7.000000 VESTS to others");
  expect(await page.locator("#events").getByText("Notice only").count()).toBe(20);
  await page.goto(`${api.url}/?account=ann&from=2018-01-01&to=2020-07-04T00:05:00Z`);
  await rows(page);
  const csv = await fetch(new URL(await page.getByText("Export CSV").getAttribute("href"), api.url));
  expect(await csv.text()).toContain("fill_vesting_withdraw");
});

browserTest(
  "an index that is behind shows no totals for dates past its end, and names the end of an export",
  async () => {
    const api = await startApi(await databaseWith(chain));
    const { page } = await openPage();
    await page.goto(`${api.url}/?account=ann`);
    const link = page.getByText("Export CSV up to 2024-03-09 12:00");
    const [download] = await Promise.all([page.waitForEvent("download"), link.click()]);
    expect((await Bun.file(await download.path()).text()).trim().split("\r\n")).toHaveLength(65);
    await page.goto(`${api.url}/?account=ann&from=2024-01-01&to=2024-12-31`);
    for (const part of ["#rewards-body", "#history-state"])
      await page.locator(part).getByText("does not cover").waitFor();
    expect(await page.getByText("Export CSV").isVisible()).toBe(false);
  },
);
