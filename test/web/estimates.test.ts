// The page on a made-up chain that is up to date. It cancels a withdrawal that was never made, so figures are estimated.
import { expect } from "bun:test";
import { LEDGER_GENESIS_FILE } from "../../src/simulator/ledger-chain.ts";
import { blocksOf, chainWith, databaseWith, openWriter, startNode, transfer } from "../support/chains.ts";
import { ledgerOf } from "../support/ledger.ts";
import { startApi } from "../support/services.ts";
import { browserTest, download, sentences, shareSite } from "./site.ts";

const toSelf = (vests) => ({
  transactions: [
    [["delegate_vesting_shares", { delegator: "alice", delegatee: "alice", vesting_shares: `${vests} VESTS` }]],
  ],
});
const UNFOUNDED = ["cancel_transfer_from_savings", { from: "bob", request_id: 1 }];
const now = Math.floor(Date.now() / 1000);
const chain = chainWith(
  4,
  { 1: { transactions: [[UNFOUNDED]] }, 2: toSelf("5.000000"), 3: toSelf("2.000000") },
  { timeOf: (number) => now - 30 + 3 * number },
);
const site = shareSite(chain, { ledger: true });

browserTest("each estimated figure says so", async () => {
  expect((await site.call("get_balances", { account: "alice" })).basis).toBe("estimated");
  const { page } = await site.open("account=alice");
  for (const part of ["#holdings", "#balance", "#income-total", "#list li:first-child"])
    expect(await page.locator(`${part} .estimated`).textContent()).toBe("estimated");
});

browserTest("a delegation to oneself has a sentence, with a ledger and without", async () => {
  const { page } = await site.open("account=alice&type=power");
  expect(await sentences(page)).toEqual(["Took back 3.000 BP delegated to self", "Delegated 5.000 BP to self"]);
  await page.goto(`${(await startApi(await databaseWith(chain))).url}/?account=alice&type=power`);
  expect(await sentences(page)).toEqual([
    "Set the delegation to self at 2.000000 VESTS",
    "Set the delegation to self at 5.000000 VESTS",
  ]);
});

browserTest("a period that ends in the future is shown and exported up to now, without a notice", async () => {
  const { page } = await site.open("account=alice&type=power&from=2020-01-01&to=2999-12-31");
  expect(await sentences(page)).toHaveLength(2);
  expect(await page.locator("#reach").textContent()).toBe("");
  expect((await download(page, "CSV")).text.trim().split("\r\n")).toHaveLength(3);
});

browserTest(
  "with the ledger minutes behind, the events export follows the index, and the page says where the ledger ends",
  async () => {
    const paid = (amount) => ({ transactions: [[transfer("alice", "bob", amount)]] });
    const timeOf = (number) => Math.floor(now - 420 + 3 * number);
    const [early, whole] = [4, 140].map((head) =>
      chainWith(head, { 2: paid("1.000"), 139: paid("2.000") }, { timeOf }),
    );
    const database = await databaseWith(early);
    await ledgerOf(database, early, startNode(early), LEDGER_GENESIS_FILE).build();
    await (await openWriter(database, whole)).write(blocksOf(whole, 5));
    const { page, go } = await site.open(
      "account=alice&type=transfers",
      await startApi(database).then(({ url }) => ({ url })),
    );
    expect(await sentences(page)).toEqual(["Sent 1.000 BLURT to @bob"]);
    expect(await page.locator("#reach").textContent()).toStartWith("The ledger ends at");
    expect((await download(page, "Events CSV")).text).toContain("2.000");
    await go(`account=alice&from=${new Date(timeOf(100) * 1000).toISOString()}`);
    expect((await download(page, "Events CSV")).text).toContain("2.000");
    expect(await page.locator("#rows").isVisible()).toBe(false);
    expect(await page.locator("#reach").textContent()).toStartWith("The ledger ends at");
  },
);
