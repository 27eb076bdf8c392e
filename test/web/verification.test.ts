import { expect } from "bun:test";
import { chainWith, curation } from "../support/chains.ts";
import { browserTest, sentences, shareSite, verdicts } from "./site.ts";

// 7,600 events in 38 blocks, a month apart from January 2023. Blocks 37 and 38 are not sealed.
const contents = Object.fromEntries(
  Array.from({ length: 38 }, (_, at) => [at + 1, { virtual: Array(at < 36 ? 211 : 2).fill(curation("ann")) }]),
);
const chain = chainWith(38, contents, { timeOf: (number) => Date.UTC(2023, number - 1, 15) / 1000 });
const site = shareSite(chain, { segmentBlocks: 12 });

browserTest("an old year of an account with 7,600 events is verified, with progress", async () => {
  const { page, go } = await site.open("");
  const held = Promise.withResolvers();
  let pages = 0;
  await page.route(/light-client\/history/, async (route) => {
    if (++pages === 11) await held.promise;
    await route.continue();
  });
  await go("account=ann&from=2023-01-01&to=2023-12-31");
  await page.getByText("read 2,000 of at most 7,596 signed events").waitFor();
  expect(await page.getByRole("progressbar").evaluate(({ value, max }) => [value, max])).toEqual([2000, 7596]);
  expect(await page.locator("#rows").textContent()).not.toMatch(/verified/i);
  await page.getByRole("button", { name: "Show older" }).click();
  expect(await sentences(page)).toHaveLength(100);
  held.resolve();
  expect(await verdicts(page)).toEqual({ "✓ verified": 100 });
  expect(await page.locator("#verification").textContent()).toContain("100 of the 100 shown");
});

browserTest("verified, too new, not proved and failed look different, and a wrong key is named as one", async () => {
  const { page, go } = await site.open("account=ann");
  const looks = new Set();
  const noteLooks = async () => {
    const styles = await page
      .locator("#list .mark")
      .evaluateAll((marks) => marks.map((mark) => getComputedStyle(mark).color));
    for (const style of styles) looks.add(style);
  };
  expect(await verdicts(page)).toEqual({ "too new to verify": 4, "✓ verified": 46 });
  expect(await page.locator("#verification").textContent()).toContain("46 of the 50 shown. Too new to verify: 4.");
  await noteLooks();
  const key = await page.locator("#verification code").textContent();
  await go(`account=ann&key=${key.toUpperCase()}`);
  expect((await verdicts(page))["✓ verified"]).toBe(46);

  await go(`account=ann&key=${"0".repeat(64)}`);
  expect(await verdicts(page)).toEqual({ "not proved": 50 });
  expect(await page.getByRole("alert").textContent()).toContain("wrong key");
  expect(await page.locator("#trust code").textContent()).toBe(key);
  await noteLooks();

  await page.route(`${site.url}/`, async (route) => {
    const reply = await route.fetch();
    await route.fulfill({ response: reply, body: (await reply.text()).replace(/a-post(?!.*a-post)/, "another") });
  });
  await go("account=ann");
  expect(await verdicts(page)).toEqual({ "too new to verify": 4, "✓ verified": 45, "✗ check failed": 1 });
  expect(await page.getByRole("alert").textContent()).toContain("at least one row below differs");
  await noteLooks();
  expect(looks.size).toBe(4);
});

browserTest("a checkpoint that does not arrive is no failure, and one press verifies the rows", async () => {
  const { page, go } = await site.open("");
  let asked = 0;
  // The first request is for the server's key, and the later ones are the verifier's.
  await page.route(/state-signature/, (route) => (asked++ > 0 ? route.abort() : route.continue()));
  await go("account=ann");
  expect(await verdicts(page)).toEqual({ "not proved": 50 });
  expect(await page.getByRole("alert").count()).toBe(0);
  await page.unroute(/state-signature/);
  await page.getByRole("button", { name: "Try again" }).click();
  await page.getByText("46 of the 50 shown").waitFor();
});

browserTest("a signed event that the list leaves out is missed", async () => {
  const { page, go } = await site.open("");
  await page.route(`${site.url}/`, async (route) => {
    const reply = await (await route.fetch()).json();
    reply.result?.items?.splice(10, 1);
    await route.fulfill({ json: reply });
  });
  await go("account=ann");
  expect(await page.getByRole("alert").textContent()).toContain("signed events are missing");
});
