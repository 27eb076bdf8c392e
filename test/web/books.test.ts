// An owner's books on the recorded chain: one list and the period's figures.
import { beforeAll, expect } from "bun:test";
import { parse } from "csv-parse/sync";
import { dayOf, secondsOf } from "../../src/events/time.ts";
import { ledgerChain } from "../../src/simulator/ledger-chain.ts";
import { storePrices } from "../../src/store/prices.ts";
import {
  allSentences,
  amounts,
  browserTest,
  cells,
  download,
  fieldsIn,
  search,
  sentences,
  shareSite,
  total,
  units,
  verdicts,
} from "./site.ts";

const chain = await ledgerChain();
const site = shareSite(chain, { ledger: true, segmentBlocks: chain.head / 2 });
const day = (date) => dayOf(secondsOf(`${date}T00:00:00`));

beforeAll(async () => {
  const days = Array.from({ length: 400 }, (_, at) => day("2020-07-01") + at);
  const priced = days.filter((one) => one < day("2021-03-10") || one > day("2021-03-12"));
  await storePrices(site.database.sql, "EUR", new Map(priced.map((one) => [one, "0.5"])), true);
});

browserTest("view=history opens the one list, which has alice's routed payments to yuri under Out", async () => {
  const query = "account=alice&counterparty=yuri&from=2021-04-01&to=2021-04-30&view=history";
  const { page, go, problems } = await site.open(`${query}&direction=out`);
  expect((await sentences(page)).filter((text) => text.endsWith("routed to @yuri"))).toHaveLength(3);
  expect(await verdicts(page)).toEqual({ "✓ verified": 3 });
  expect(await page.getByRole("button", { name: "History" }).count()).toBe(0);
  await go(`${query}&direction=in`);
  expect(await sentences(page)).toEqual([]);
  expect(problems).toEqual([]);
});

browserTest("with no account it ranks the accounts, and keeps the ranking in its address", async () => {
  const { page } = await site.open("");
  const names = async (by) => {
    const { items } = await site.call("get_top_accounts", { by, limit: 25 });
    await page.locator("#top-list-count").getByText("accounts").waitFor();
    expect(await page.locator("#top-list a").allTextContents()).toEqual(items.map(({ account }) => `@${account}`));
    return items;
  };
  expect(units(await page.locator("#top-list .figure").first().textContent())).toBe(
    units((await names("owned"))[0].owned),
  );
  await page.getByLabel("Ranked by").selectOption("savings_balance");
  const [{ account }] = await names("savings_balance");
  expect(fieldsIn(page.url())).toEqual({ by: "savings_balance" });
  await page.locator("#top-list a").first().click();
  await page.getByRole("heading", { name: `@${account}` }).waitFor();
});

browserTest(
  "several accounts, a time zone and a currency are in the address, the figures and the exports",
  async () => {
    const { page, problems } = await site.open("account=alice&from=2021-03-01&to=2021-04-05");
    await sentences(page);
    await search(page, "alice, yuri");
    await page.getByLabel("Time zone").fill("Europe/London");
    await page.keyboard.press("Enter");
    await page.getByLabel("Currency").selectOption("EUR");
    await page.reload();
    const owner = { accounts: ["alice", "yuri"], timezone: "Europe/London", currency: "EUR" };
    expect(fieldsIn(page.url())).toMatchObject({ account: "alice, yuri", timezone: "Europe/London", currency: "EUR" });
    await sentences(page);
    const held = await amounts(page, "#holdings");
    expect(units(held.Liquid)).toBe(units((await site.call("get_balances", owner)).balances.balance));
    expect(Object.keys(held)).toContainValues(["@alice", "@yuri"]);
    const closing = await site.call("get_balances", { ...owner, at: "2021-04-06" });
    const [inBlurt, inEuros] = (await amounts(page, "#income"))["Closing balance"].split(" and ");
    expect(inEuros.replaceAll(",", "")).toBe(`${Number(closing.fiat_value).toFixed(2)} EUR`);
    expect(Number(units(inBlurt)) / 2000).toBe(Number(closing.fiat_value));
    // Summer time began on 28 March.
    const time = page.locator("#list time").first();
    const inSummer = new Date(Date.parse(await time.getAttribute("datetime")) + 3_600_000);
    expect(await time.textContent()).toBe(inSummer.toISOString().slice(0, 16).replace("T", " "));
    expect(await page.locator("#zone").textContent()).toBe("Europe/London");
    expect(await page.locator("#reach").textContent()).toBe("The prices in EUR are made up.");
    expect(await page.locator(".unpriced").textContent()).toBe(
      "Days without a price in EUR: 2021-03-10 to 2021-03-12.",
    );
    await allSentences(page);
    expect(await page.locator(".whose").allTextContents()).toContainValues(["alice · Own funds", "yuri · Own funds"]);
    expect(await verdicts(page)).not.toContainKey("✗ check failed");
    const ends = { from: "2021-03-01T00:00:00Z", to: "2021-04-05T23:00:00Z" };
    for (const link of await page.locator("#export [href]").all())
      expect(fieldsIn(await link.getAttribute("href"))).toMatchObject({ ...owner, ...ends, accounts: "alice,yuri" });
    expect(await page.getByText("Events CSV").getAttribute("href")).toBeNull();
    const rows = parse((await download(page, "CSV")).text, { columns: true, bom: true });
    expect(rows.map(({ account }) => account)).toContainValues(["alice", "yuri"]);
    expect(problems).toEqual([]);
  },
);

browserTest("a misspelt account among several, an unknown zone and a currency without prices are named", async () => {
  const { page, go } = await site.open("");
  for (const [query, message] of Object.entries({
    "accounts=alice,yrui": /^No such account: yrui\./,
    "account=alice&timezone=Mars/Olympus": /^Unknown time zone/,
    "account=alice&currency=XYZ": /XYZ|currency/,
  })) {
    await go(query);
    expect(await page.getByRole("alert").textContent()).toMatch(message);
  }
  await page.getByLabel("Currency").selectOption("");
  expect(await sentences(page)).not.toBeEmpty();
});

browserTest("the form, the address, the figures and the exports have one period, however it was set", async () => {
  const { page, go } = await site.open("account=alice&from=2021-01-01&to=2021-06-30&interval=month");
  const expected = await amounts(page, "#income");
  await go("account=alice&from=2020-01-01&to=2020-12-31");
  expect(await amounts(page, "#income")).not.toEqual(expected);
  await page.getByLabel("To, inclusive").pressSequentially("06302021");
  await page.getByLabel("From", { exact: true }).pressSequentially("01012021");
  await page.getByLabel("Chart interval").selectOption("month");
  expect(await amounts(page, "#income")).toEqual(expected);
  expect(fieldsIn(page.url())).toEqual({ account: "alice", from: "2021-01-01", to: "2021-06-30", interval: "month" });
  await page.getByRole("textbox", { name: "Account" }).fill("bob");
  await page.getByText("Press Enter to apply").waitFor();
  expect((await download(page, "CSV")).name).toStartWith("bob-2021-01-01");
  await page.getByRole("heading", { name: "@bob" }).waitFor();
  await go("account=alice&from=2021-01-01T12:00:00Z");
  expect(await page.getByLabel("From", { exact: true }).inputValue()).toBe("2021-01-01T12:00:00Z");
});

browserTest("a part of a month is named as one, and the table has totals and fees", async () => {
  const { page } = await site.open("account=victor&from=2020-12-20&to=2021-02-10&interval=month");
  const [head, ...rows] = await cells(page, "#income");
  expect(rows.map(([name]) => name)).toEqual([
    "2020-12-20 to 2020-12-31 (part of the month)",
    "2021-01-01 to 2021-01-31",
    "2021-02-01 to 2021-02-10 (part of the month)",
    "Total",
  ]);
  expect(head.slice(-2)).toEqual(["All income", "Fees"]);
  const totals = rows.pop();
  for (let at = 1; at < head.length; at++) expect(total(rows.map((row) => row[at]))).toBe(units(totals[at]));
  expect(units((await amounts(page, "#income")).Fees)).toBe(-units(totals.at(-1)));
});

browserTest("what carol owned on 13 March 2021 is in view, and the lines above add up to it", async () => {
  const { page, go } = await site.open("");
  for (const period of ["to=2021-03-13", "from=2021-03-13&to=2021-03-13"]) {
    await go(`account=carol&${period}`);
    const { "Closing balance": closing, ...lines } = await amounts(page, "#income");
    const node = await site.call("get_balances", { account: "carol", at: "2021-03-14", currency: "EUR" });
    expect(Number(units(closing)) / 2000).toBe(Number(node.fiat_value));
    expect(Object.keys(lines)).toContainValues(["Opening balance", "Came in", "Went out", "Gain on Blurt Power"]);
    expect(total(Object.values(lines))).toBe(units(closing));
    expect((await cells(page, "#balance")).at(-1).at(-1)).toBe(closing);
    expect((await page.getByText("Closing balance").boundingBox()).y).toBeLessThan(880);
  }
});

browserTest("trent's gain on Blurt Power is a line of its own, with which his rows add up", async () => {
  const { page } = await site.open("account=trent&from=2021-03-15&to=2021-03-22");
  expect(await allSentences(page)).toContainEqual(expect.stringContaining("fee"));
  const lines = await page.locator("#list > li").evaluateAll((all) =>
    all.map((line) => ({
      owned: line.querySelector(".running .figure")?.textContent,
      changes: [...line.querySelectorAll(".in, .out, .gained .figure")].map(({ textContent }) => textContent),
    })),
  );
  expect(await page.locator(".gain").first().textContent()).toMatch(/^Gain on Blurt Power \+/);
  let owned = units(lines.pop().owned);
  for (const line of lines.reverse()) {
    owned += total(line.changes);
    if (!line.owned) continue;
    expect(Math.abs(Number(units(line.owned) - owned))).toBeLessThanOrEqual(1);
    owned = units(line.owned);
  }
});

browserTest("victor's delegations to xena are raised, lowered and returned, and add up to Under way", async () => {
  const { page, go } = await site.open("account=victor&counterparty=xena&type=power");
  const rows = (await allSentences(page)).filter((text) => /elegat.*to @xena/.test(text));
  const sum = (pattern) => total(rows.filter((text) => pattern.test(text)).map((text) => /[\d,.]+ BP/.exec(text)[0]));
  const [raised, lowered] = [sum(/^(Delegated|Raised)/), sum(/^(Lowered|Ended)/)];
  const lent = units(await page.locator("#positions li", { hasText: "lent to @xena" }).textContent());
  expect(lowered).toBeGreaterThan(0n);
  // Each is at the rate of its own day.
  const isNear = (one, other) => Math.abs(Number(one - other)) < Number(raised) / 1000 + 5;
  expect([isNear(raised - lowered, lent), isNear(sum(/came back from the delegation/), lowered)]).toEqual([true, true]);
  expect(await verdicts(page)).not.toContainKey("✗ check failed");
  await go("account=victor&type=power");
  expect((await allSentences(page)).filter((text) => /elegat.*to @xena/.test(text))).toEqual(rows);
});

browserTest("a misspelt counterparty gets the hint, and a new account clears the filter", async () => {
  const { page } = await site.open("account=alice&counterparty=pegy&type=transfers&from=2020-08-01");
  expect(await page.getByRole("alert").textContent()).toBe("No such account: pegy. Check the spelling.");
  await search(page, "bob");
  expect(await sentences(page)).not.toBeEmpty();
  expect(fieldsIn(page.url())).toEqual({ account: "bob", from: "2020-08-01" });
  expect(await page.getByLabel("Counterparty").inputValue()).toBe("");
});

browserTest(
  "the page says what a filter hides, that a period precedes the chain, and which currencies there are",
  async () => {
    const { page, go } = await site.open("account=trent&from=2021-03-22&to=2021-03-22&type=fees");
    await page.getByText("also counts the rows that are filtered out").waitFor();
    await go("account=alice&from=2019-01-01&to=2019-12-31");
    await page.getByText("after this period ends").waitFor();
    expect(await page.getByText("Closing balance").isVisible()).toBe(false);
    await page.goto(page.url().replace(/\?.*/, "?account=victor&currency=GBP"));
    await page.locator("option[value=EUR]").waitFor({ state: "attached" });
  },
);
