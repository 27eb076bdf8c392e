// The page where there is no ledger.
import { expect, test } from "bun:test";
import { chainWith, curation, databaseWith, startNode, transfer } from "../support/chains.ts";
import { startApi } from "../support/services.ts";
import { amounts, browserTest, download, sentences, shareSite } from "./site.ts";

const MARKUP = '<img src=x onerror="document.title=1"><b>hi</b>';
const request = (request_id) => [
  ["transfer_from_savings", { from: "cat", to: "bob", request_id, amount: "1.000 BLURT", memo: "" }],
];
const fill = (to_account, vests) => [
  "fill_vesting_withdraw",
  { from_account: "cat", to_account, withdrawn: `${vests}.000000 VESTS`, deposited: `${vests}.000 BLURT` },
];
const pay = (payment) => ["proposal_pay", { receiver: "frank", payment, trx_id: "0".repeat(40), op_in_trx: 0 }];
const inBlurt = [
  "comment_benefactor_reward",
  {
    benefactor: "blurt.dao",
    author: "bob",
    permlink: "a",
    blurt_payout: "4.000 BLURT",
    vesting_payout: "0.000000 VESTS",
  },
];

// Block n is at noon on day n of March.
const chain = chainWith(
  9,
  {
    2: { transactions: [[transfer("bob", "ann", "10.000", MARKUP)], [transfer("ann", "ann", "1234.500")]] },
    4: { virtual: [curation("ann", "2.500000"), pay("1.250 BLURT"), inBlurt] },
    6: { virtual: Array(60).fill(curation("ann")), transactions: Array.from({ length: 14 }, (_, id) => request(id)) },
    7: { virtual: [fill("bob", 7), fill("cat", 3), pay("2.000 BLURT")] },
    8: { virtual: [fill("bob", 10), fill("cat", 0)] },
  },
  { timeOf: (number) => Date.UTC(2024, 2, number, 12) / 1000 },
);
const site = shareSite(chain);

test("GET gives a browser the page under a strict policy, and a JSON-RPC client -32600", async () => {
  const { headers } = await fetch(site.url, { headers: { accept: "text/html,*/*" } });
  expect(headers.get("content-security-policy")).toStartWith("default-src 'none'");
  expect(headers.get("content-security-policy")).not.toContain("unsafe");
  expect((await (await fetch(site.url)).json()).error.code).toBe(-32600);
});

browserTest("it shows the history and says what is missing; the keyboard works, and a memo stays text", async () => {
  const { url } = await startApi(site.database, { BLURT_RPC_URL: startNode(chain).url });
  const { page, problems } = await site.open("", { url });
  await page.getByText("Up to block 9").waitFor();
  await page.keyboard.press("Tab");
  await page.keyboard.type("@Ann\n");
  expect(await sentences(page)).toHaveLength(50);
  expect(await page.locator("#holdings").textContent()).toMatch(
    /^Balances, fees.* are missing: this server has no ledger/,
  );
  expect(await page.locator("#list-note").textContent()).toMatch(/plain events, because .* no ledger. They lack fees/);
  await page.getByRole("button", { name: "Show older" }).press("Enter");
  expect((await sentences(page)).slice(-2)).toEqual([
    "Sent 1,234.500 BLURT to self",
    "Received 10.000 BLURT from @bob",
  ]);
  // The API has 64: a transfer to oneself is two events there.
  expect([(await sentences(page)).length, await page.locator("#list-count").textContent()]).toEqual([63, "63 events"]);
  expect(await page.locator(".memo").textContent()).toBe(MARKUP);
  expect((await amounts(page, "#income"))["Curation rewards"]).toBe("2.500060 VESTS");
  await page.getByText("2.500 BP at 1.000001046810 BLURT each, the rate of 2024-03-09 12:00").waitFor();

  await page.getByLabel("From", { exact: true }).fill("2024-03-04");
  await page.getByLabel("To, inclusive").fill("2024-03-04");
  await page.getByLabel("Show").selectOption("curation");
  await page.reload();
  expect(await sentences(page)).toEqual(["Earned 2.500000 VESTS for curating @bob/a-post"]);
  expect((await download(page, "Export CSV")).text.trim().split("\r\n")).toHaveLength(2);
  for (const _ of ["Show", "To", "From"]) await page.goBack();
  await page.getByText("63 events").waitFor();
  expect(problems).toEqual([]);
});

browserTest(
  "proposal pay and rewards in BLURT count as income, and a name with no history may still be an account",
  async () => {
    const { page, go } = await site.open("account=frank");
    expect(await amounts(page, "#income")).toEqual({ "Proposal pay": "3.250 BLURT", "All of these": "3.250 BLURT" });
    expect(await page.locator("#income tbody td:nth-child(2)").allTextContents()).toEqual(
      ["1.250", "0.000", "0.000", "2.000", "0.000", "0.000"].map((amount) => `${amount} BLURT`),
    );
    await go("account=blurt.dao");
    expect((await amounts(page, "#income"))["Beneficiary rewards"]).toBe("4.000 BLURT");
    expect(await page.locator("#income tbody td:nth-child(2)").allTextContents()).toEqual([
      "4.000 BLURT",
      ...Array(5).fill("0.000 BLURT"),
    ]);
    await go("account=ann,bob");
    expect(await page.getByRole("alert").textContent()).toStartWith("Several accounts need the ledger");
    await go("account=alcie");
    expect(await page.getByRole("alert").textContent()).toBe("alcie has no history. Check the spelling.");
    expect(await page.locator("#state").textContent()).toMatch(/may still exist.*Balances.* are missing/);
  },
);

browserTest(
  "rows that take look-ups settle within the default rate limit, and their labels are explained",
  async () => {
    const { url } = await startApi(site.database, { WALLET_API_RATE_RPS: "" });
    const { page } = await site.open("account=cat", { url });
    expect((await sentences(page)).slice(0, 2)).toEqual([
      "Kept nothing of a power-down, and routed 10.000000 VESTS to @bob",
      "Powered down 3.000000 VESTS to 3.000 BLURT, and routed 7.000000 VESTS to @bob",
    ]);
    const labels = await page.locator(".effect").allTextContents();
    expect(labels).toEqual([...Array(2).fill("Routed to others"), ...Array(14).fill("Notice only")]);
    expect(await page.locator("#glossary dt").allTextContents()).toContainValues([...new Set(labels), "VESTS"]);
  },
);

browserTest("of a period that is longer than the index at both ends, it shows and exports what there is", async () => {
  const { url } = await startApi(await databaseWith(chain, [[3, 9]]));
  const { page, go } = await site.open("account=ann&from=2018-01-01&to=2024-12-31", { url });
  expect(await sentences(page)).toHaveLength(50);
  expect((await amounts(page, "#income"))["All of these"]).toBe("2.500060 VESTS");
  expect(await page.locator("#reach").textContent()).toMatch(/starts at 2024-03-03 .* and ends at 2024-03-09 12:00/);
  expect(await page.locator("#freshness").textContent()).toContain("reach back only to 2024-03-03");
  expect((await download(page, "Export CSV")).text.trim().split("\r\n")).toHaveLength(62);
  await go("account=ann&to=2024-03-02");
  await page.getByText("after this period ends").waitFor();
  await go("account=ann&type=fees");
  expect(await sentences(page)).toEqual([]);
  await go("account=alcie");
  await page.getByText("The index lacks some of the chain").waitFor();
});
