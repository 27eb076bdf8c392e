// The marks on the ledger's rows and on the balances.
import { expect } from "bun:test";
import { LEDGER_GENESIS_FILE, ledgerChain } from "../../src/simulator/ledger-chain.ts";
import { chainWith, transfer } from "../support/chains.ts";
import { startBookkeeper } from "../support/operators.ts";
import { allSentences, browserTest, sentences, shareSite, verdicts } from "./site.ts";

const recorded = await ledgerChain();
const site = shareSite(recorded, { ledger: true, segmentBlocks: recorded.head / 2 });
const proof = (page) => page.locator("#proof .mark:not(.checking)").textContent();

/** Changes each answer to a method on its way to the page. */
async function tamper(page, method, change) {
  await page.unroute(`${site.url}/`);
  await page.route(`${site.url}/`, async (route) => {
    if (!route.request().postData()?.includes(`${method}"`)) return route.continue();
    const reply = await (await route.fetch()).json();
    change(reply.result);
    await route.fulfill({ json: reply });
  });
}

browserTest("no true row of any kind fails, and an unpaid reward is not called verified", async () => {
  const { page, go } = await site.open("");
  for (const query of [
    "account=alice&type=savings",
    "account=alice&type=escrow",
    "account=alice&type=power",
    "account=blurt.dao&type=proposals",
    "account=walter&type=rewards",
  ]) {
    await go(query);
    await allSentences(page);
    expect([query, await verdicts(page)]).toEqual([
      query,
      expect.not.objectContaining({ "✗ check failed": expect.anything() }),
    ]);
    expect([query, await page.getByRole("alert").allTextContents()]).toEqual([query, []]);
  }
  const unpaid = page.locator("#list .row", { hasText: "never paid" });
  expect(new Set(await unpaid.locator(".mark").allTextContents())).toEqual(new Set(["verified in part"]));
  expect((await unpaid.locator(".sentence").allTextContents()).join()).not.toContain("BLURT");
  await go("account=alice&type=fees&to=2021-01-01");
  expect(Object.keys(await verdicts(page))).toEqual(["no signed event"]);
});

browserTest("a row that differs from its signed event fails, and only that row", async () => {
  const { page, go } = await site.open("");
  for (const change of [
    { changes: { balance: "77.000" } },
    { counterparty: "zoe" },
    { memo: "another" },
    { trx_id: "f".repeat(40) },
    { timestamp: "2020-07-01T00:00:00Z" },
    { block_seq: null },
    { account: "bob" },
    // After the checkpoint, with a date before it.
    { block_num: 1900 },
  ]) {
    await tamper(page, "get_ledger", ({ items }) => Object.assign(items[1] ?? {}, change));
    await go("account=alice&type=transfers&to=2021-03-01");
    expect([change, (await verdicts(page))["✗ check failed"]]).toEqual([change, 1]);
    expect(await page.locator("#list .mark").nth(1).textContent()).toBe("✗ check failed");
    expect(await page.getByRole("alert").textContent()).toContain("at least one row below differs");
  }
  await tamper(page, "get_ledger", ({ items }) => items.splice(1, 1));
  await page.reload();
  expect(await page.getByRole("alert").textContent()).toContain("signed events are missing");
  await tamper(page, "get_ledger", ({ items }) => items.splice(1, 0, items[0]));
  await page.reload();
  expect((await verdicts(page))["✗ check failed"]).toBe(1);
});

browserTest("a wrong key is named at once, also with no account, and nothing is then proved", async () => {
  const { page, go } = await site.open(`key=${"0".repeat(64)}`);
  expect(await page.getByRole("alert").textContent()).toContain("wrong key");
  await go(`account=alice&key=${"0".repeat(64)}`);
  expect([Object.keys(await verdicts(page)), await proof(page)]).toEqual([["not proved"], "not proved"]);
  expect((await page.getByRole("alert").boundingBox()).y).toBeLessThan(100);
});

browserTest("marks renew as checkpoints come, with browser storage blocked", async () => {
  const paid = { transactions: [[transfer("alice", "bob")]] };
  const chain = chainWith(45, { 2: paid, 23: paid });
  chain.head = 25;
  const options = { env: { PROOF_SEGMENT_BLOCKS: "20" }, genesisFile: LEDGER_GENESIS_FILE };
  const { url, key, growTo } = await startBookkeeper(chain, options);
  const { page, go, problems } = await site.open("", { url });
  await page.clock.install();
  await page.addInitScript(() =>
    Object.defineProperty(window, "localStorage", {
      get() {
        throw new DOMException("Access is denied", "SecurityError");
      },
    }),
  );
  await go(`account=bob&type=transfers&key=${key}`);
  expect([await verdicts(page), await proof(page)]).toEqual([
    { "too new to verify": 1, "✓ verified": 1 },
    "too new to verify",
  ]);
  await growTo(45);
  await page.clock.fastForward(31_000);
  await page.getByText("2 of the 2 shown").waitFor();
  await page.locator("#proof").getByText("✓ proved").waitFor();
  expect(problems).toEqual([]);
});

browserTest("balances are proved only if they are those of the signed books", async () => {
  const { page, go } = await site.open("");
  await go("account=alice,bob");
  expect(await proof(page)).toBe("✓ proved");
  await tamper(page, "get_balances", ({ balances }) => Object.assign(balances, { savings_balance: "1.000" }));
  await page.reload();
  await sentences(page);
  expect(await proof(page)).toBe("not proved");
  await page.route(/light-client\/balances/, async (route) => {
    const reply = await (await route.fetch()).json();
    await route.fulfill({
      json: {
        ...reply,
        moved: { ...reply.moved, figures: reply.moved.figures.replace(/\d/, (digit) => (digit % 9) + 1) },
      },
    });
  });
  await page.reload();
  expect(await proof(page)).toBe("✗ check failed");
});
