// The page on a recorded chain with its ledger. The recording ends on 2021-07-20, so the index is far behind.
import { expect } from "bun:test";
import { parse } from "csv-parse/sync";
import { blockNumbers } from "../../src/events/ranges.ts";
import { ledgerChain } from "../../src/simulator/ledger-chain.ts";
import { databaseWith } from "../support/chains.ts";
import { startApi } from "../support/services.ts";
import { allSentences, amounts, browserTest, download, search, sentences, shareSite, total, units } from "./site.ts";

const chain = await ledgerChain();
const site = shareSite(chain, { ledger: true, segmentBlocks: 600 });
// The same chain on a server that has no ledger.
const bare = shareSite(chain, { segmentBlocks: 600 });
const operations = blockNumbers({ first: 1, last: chain.head }).flatMap((block) => chain.replies(block).operations);
const bodiesOf = (type) => operations.filter(({ op }) => op[0] === type).map(({ op }) => op[1]);
const plain = (figure) => figure.replaceAll(",", "");
const rowsOf = ({ text }) => parse(text, { columns: true, bom: true });

browserTest(
  "it opens with the name, the node's balances, a chart, what is under way, income and the ledger",
  async () => {
    const { page, problems } = await site.open("account=alice");
    const { Lent, ...owned } = await amounts(page, "#holdings");
    const node = chain.stateAt(chain.head).accounts.alice;
    expect([plain(owned.Liquid), plain(owned.Savings)]).toEqual([node.balance, node.savings_balance]);
    expect(Lent).toEndWith(" BP");
    const all = await page.locator(".total").textContent();
    expect(Math.abs(Number(units(all) - total(Object.values(owned))))).toBeLessThanOrEqual(1);
    expect(await page.locator("#positions li").allTextContents()).toContain(
      "28.347 BLURT in escrow for @bob, with @carol as agent: waiting for @bob and @carol",
    );
    await page.locator("#balance canvas").waitFor();
    expect(await page.locator("h2:visible").allTextContents()).toEqual([
      "@alice",
      "Balance over time",
      "Under way",
      "Filter and export",
      "This period",
      "Ledger",
    ]);
    await sentences(page);
    const [newest] = (await site.call("get_ledger", { account: "alice", limit: 1 })).items;
    expect(await page.locator("#list time").first().getAttribute("datetime")).toBe(newest.timestamp);
    await page.locator("#list time").first().click();
    await page.locator("#list li").first().getByText(newest.trx_id).waitFor();
    // The rate of VESTS has risen a little since that entry.
    expect(Number(units(all) - units(await page.locator(".running .figure").first().textContent()))).toBeWithin(0, 100);
    expect(await page.locator(".estimated").count()).toBe(0);
    expect(await page.locator("#export a").first().textContent()).toBe("Export workbook");
    expect((await download(page, "Export workbook")).name).toMatch(/^alice-.*\.xlsx$/);
    expect(problems).toEqual([]);
  },
);

browserTest("a period may be of any length, and may end after the index does", async () => {
  const { page, go } = await site.open("account=alice");
  const whole = [await amounts(page, "#income"), await sentences(page)];
  await go("account=alice&from=2020-01-01&to=2021-12-31");
  expect([await amounts(page, "#income"), await sentences(page)]).toEqual(whole);
  expect(await page.locator("#reach").textContent()).toStartWith("The index ends at 2021-07-20 06:15.");
  expect((await download(page, "Export workbook")).name).toStartWith("alice-2020-01-01-before-2021-07-20");
  expect(rowsOf(await download(page, "CSV")).at(-1).op_type).toBe("opening");
  expect((await sentences(page))[0]).toMatch(/^Put .* in escrow for @bob/);
  expect(await page.getByRole("alert").count()).toBe(0);
  expect((await site.reply("get_ledger", { account: "alice", to: "2022-01-01" })).error.message).toMatch(/incomplete/);

  // Longer than the API takes, with both ends inside the index and inside a month.
  await go("account=alice&from=2020-07-08&to=2021-07-16&interval=month&type=fees");
  const fees = rowsOf(await download(page, "CSV"));
  expect(units((await amounts(page, "#income")).Fees)).toBe(-total(fees.map((row) => row.blurt_out || "0.000")));
  await go("account=alice&from=2020-07-08&to=2021-07-16&type=escrow");
  expect(await allSentences(page)).toHaveLength(rowsOf(await download(page, "CSV")).length);

  await go("account=alice&from=2022-01-01");
  await page.getByText("The index ends at 2021-07-20 06:15, before this period starts.").waitFor();
  expect(await page.locator("#export [href], #income:visible").count()).toBe(0);
});

browserTest("a counterparty filters the rows, and stays in the URL and the export", async () => {
  const { page } = await site.open("account=alice&type=transfers");
  await page.getByLabel("Counterparty").fill("@Peggy");
  await page.keyboard.press("Enter");
  expect(new URL(page.url()).searchParams.get("counterparty")).toBe("@Peggy");
  await page.reload();
  const expected = bodiesOf("transfer")
    .filter(({ from, to }) => [from, to].sort().join() === "alice,peggy")
    .map(({ from, amount }) => (from === "alice" ? `Sent ${amount} to @peggy` : `Received ${amount} from @peggy`))
    .reverse();
  expect(expected).not.toBeEmpty();
  expect((await sentences(page)).map(plain)).toEqual(expected);
  expect(rowsOf(await download(page, "CSV")).map((row) => row.counterparty)).toEqual(expected.map(() => "peggy"));
  await page.goto(page.url().replace(site.url, bare.url));
  expect((await sentences(page)).map(plain)).toEqual(expected);
});

browserTest("what the form says is exported, with no press of Enter", async () => {
  const { page } = await site.open("account=alice");
  await page.getByLabel("Show").selectOption("escrow");
  await page.getByLabel("From", { exact: true }).fill("2020-07-06");
  await page.getByLabel("To, inclusive").fill("2020-07-06");
  const kinds = async (label) => rowsOf(await download(page, label)).map((row) => row.op_type);
  expect(await kinds("CSV")).toEqual(["escrow_release", "escrow_fee"]);
  expect(await kinds("Events CSV")).toContain("escrow_dispute");
  for (const link of await page.locator("#export a").all())
    expect(await link.getAttribute("href")).toMatch(/from=2020-07-06T00.*to=2020-07-07T00.*op_types=escrow_/);
  await page.getByRole("textbox", { name: "Account" }).fill("alcie");
  await page.getByText("Export workbook").click();
  await page.getByText("No such account: alcie. Check the spelling.").waitFor();
});

browserTest("proposal pay, and rewards in BLURT, are in the totals, the chart and its table", async () => {
  const { page, go } = await site.open("account=walter");
  const column = async (label) => {
    const place = (await page.locator("#income thead th").allTextContents()).indexOf(label);
    return page.locator(`#income tbody tr > :nth-child(${place + 1})`).allTextContents();
  };
  const pay = total(
    bodiesOf("proposal_pay").flatMap(({ receiver, payment }) => (receiver === "walter" ? payment : [])),
  );
  expect(units((await amounts(page, "#income"))["Proposal pay"])).toBe(pay);
  expect(total(await column("Proposal pay"))).toBe(pay);
  await go("account=blurt.dao");
  const lines = Object.entries(await amounts(page, "#income"));
  const kinds = Object.fromEntries(
    lines.slice(
      1,
      lines.findIndex(([label]) => label === "Fees"),
    ),
  );
  const all = await page.locator("#income-total .figure").textContent();
  expect(Object.keys(kinds)).toEqual(["Beneficiary rewards", "Treasury funding"]);
  expect(total(Object.values(kinds))).toBe(units(all));
  for (const [label, figure] of Object.entries(kinds)) {
    expect(figure).toEndWith(" BLURT");
    expect(total(await column(label))).toBe(units(figure));
  }
});

browserTest("plain events say who approved, rejected or disputed each escrow, and of how much", async () => {
  const [held, expected] = [new Map(), []];
  for (const [type, body] of operations.map(({ op }) => op)) {
    if (!type.startsWith("escrow") || ![body.from, body.to].includes("alice")) continue;
    const id = `${body.from} ${body.escrow_id}`;
    if (type === "escrow_transfer") held.set(id, body.blurt_amount);
    const verb = { escrow_approve: body.approve ? "approved" : "rejected", escrow_dispute: "disputed" }[type];
    const [word, other] = body.from === "alice" ? ["for", body.to] : ["from", body.from];
    const party = `${word} ${other === body.who ? "them" : `@${other}`}`;
    if (verb) expected.unshift(`@${body.who} ${verb} the escrow of ${held.get(id)} ${party}`);
  }
  const { page } = await bare.open("account=alice&type=escrow");
  const shown = (await allSentences(page)).map(plain);
  expect(shown.filter((text) => text.includes(" the escrow ")).map((text) => text.replace("The agent ", ""))).toEqual(
    expected,
  );
  expect(shown).toContain("Put 0.105 BLURT in escrow for @dave with @kim as agent for a fee of 3.507 BLURT");
  expect(shown).toContain("Got 0.105 BLURT back from escrow released by @kim");
});

browserTest(
  "entries and plain events say who did what with how much, for escrows, savings and a routed power-down",
  async () => {
    const { page, go } = await site.open("account=alice&type=escrow&to=2020-07-08");
    expect(await sentences(page)).toContainValues([
      "Got 14,144.824 BLURT back: the escrow for @mallory was rejected",
      "Paid 3.507 BLURT to @kim, the agent of an approved escrow",
      "Paid 0.420 BLURT from escrow to @nia",
    ]);
    const savings = [
      "Cancelled the withdrawal of 0.001 BLURT from savings to @walter",
      "Cancelled the withdrawal of 0.001 BLURT from savings to @oscar",
      "Cancelled the withdrawal of 3.139 BLURT from savings",
    ];
    await go("account=alice&type=savings&from=2021-02-27&to=2021-03-07");
    expect(await sentences(page)).toContainValues([
      ...savings,
      "Asked to send 0.009 BLURT from savings to @xena",
      "Sent 0.009 BLURT from savings to @xena",
    ]);
    await page.goto(page.url().replace(site.url, bare.url));
    expect(await sentences(page)).toContainValues([
      ...savings,
      "Sent 0.009 BLURT from savings to @xena, paid after the waiting time",
    ]);
    await go("account=alice&type=power&from=2021-03-23&to=2021-03-23");
    expect(await sentences(page)).toContainValues([
      "Powered down 0.546 BP, routed to @yuri",
      "Powered down 0.885 BP to 0.884 BLURT",
    ]);
    await page.goto(page.url().replace(site.url, bare.url));
    expect(await sentences(page)).toContain(
      "Powered down 0.884581 VESTS to 0.884 BLURT, and routed 0.546085 VESTS to @yuri",
    );
  },
);

browserTest("every ledger row has a whole sentence, and the counts are those of the rows", async () => {
  const { page } = await site.open("account=alice&to=2020-08-31");
  expect(await sentences(page)).toHaveLength(25);
  expect(await page.locator("#list-count").textContent()).toBe("Newest 25 entries");
  const entries = await allSentences(page);
  expect(entries.filter((text) => !/^(Lowered|Ended) the delegation/.test(text))).toHaveLength(
    (await site.history({ account: "alice", to: "2020-09-01" }, "get_ledger")).length,
  );
  expect(await page.locator("#list-count").textContent()).toBe(`${entries.length} entries`);
  expect(entries.filter((text) => !/\d (BLURT|BP)|^Opening/.test(text) || /undefined|nothing/.test(text))).toEqual([]);
  await page.goto(page.url().replace(site.url, bare.url));
  const events = await allSentences(page);
  expect(await page.locator("#list-count").textContent()).toBe(`${events.length} events`);
});

browserTest("a mistake gets one true message", async () => {
  const { page, go } = await site.open("");
  await search(page, "alcie");
  expect(await page.getByRole("alert").textContent()).toBe("No such account: alcie. Check the spelling.");
  expect(await page.locator("#overview:visible, #results:visible, #export [href]").count()).toBe(0);
  for (const [query, message] of Object.entries({
    "account=alice&from=2020-07-06&to=2020-07-05": "From is after To.",
    "account=alice&from=soon": "Give whole dates that exist, such as 2026-05-01.",
    "account=1alice": "Invalid account name. It must start with a letter.",
    "account=alice-": "Invalid account name. It must end with a letter or digit.",
    "account=al.ice": "Invalid account name. Each part between dots must have at least 3 characters.",
    "account=alice&counterparty=bo": "Invalid counterparty name. It must have 3 to 16 characters.",
  })) {
    await go(query);
    expect(await page.getByRole("alert").allTextContents()).toEqual([message]);
  }
  expect(await page.getByLabel("Counterparty").isVisible()).toBe(true);
});

browserTest("without a ledger, income is what the ledger counts, over every interval", async () => {
  const [booked, plainly] = [await site.open(""), await bare.open("")];
  const inBoth = async (query) => {
    await Promise.all([booked.go(query), plainly.go(query)]);
    return [await amounts(booked.page, "#income"), await amounts(plainly.page, "#income")];
  };
  const { totals } = await site.call("get_reward_totals", { account: "walter" });
  expect(totals.author_reward.uncredited_amount).toBe("1.545");
  const walter = await inBoth("account=walter&to=2021-12-31");
  const { series } = await site.call("get_balance_series", { account: "walter", interval: "month" });
  const credited = total(series.map(({ income }) => income.author_reward?.amount ?? "0.000"));
  expect(units(walter[1]["Author rewards"].match(/\S+ BLURT/)?.[0] ?? "0.000")).toBe(credited);
  await plainly.page.getByText("Not counted: 1.545 BLURT of author rewards").waitFor();

  expect(bodiesOf("proposal_pay").map(({ receiver }) => receiver)).toContain("blurt.dao");
  const treasury = await inBoth("account=blurt.dao&type=proposals&from=2020-08-01&interval=week");
  expect(treasury.map((income) => income["Proposal pay"])).toEqual([undefined, undefined]);
  expect((await sentences(plainly.page)).filter((text) => !/^Paid .* to self for a proposal$/.test(text))).toEqual([]);
  const weeks = ({ page }) => page.locator("#income tbody").first().locator("th").allTextContents();
  expect(await weeks(plainly)).toEqual(await weeks(booked));

  // An index that starts after hardfork 7 cannot place it.
  const late = operations.findLast(({ op }) => op[0] === "author_reward" && units(op[1].blurt_payout) > 0n);
  const partial = await startApi(await databaseWith(chain, [[late.block, chain.head]]));
  await plainly.page.goto(`${partial.url}/?account=${late.op[1].author}`);
  await plainly.page.getByText("This server cannot tell how much.").waitFor();
});

browserTest("a date that is mistyped, or after the other, gets one message and no export", async () => {
  const { page, go } = await site.open("");
  const from = page.getByLabel("From", { exact: true });
  const refused = async (message) => {
    expect(await page.getByRole("alert").allTextContents()).toEqual([message]);
    expect([
      await page.locator("#export [href]").count(),
      await page.locator("#export [aria-disabled]").count(),
    ]).toEqual([0, 5]);
  };
  for (const typed of ["02302021", "0215"]) {
    await go("account=alice");
    await sentences(page);
    const { x, y } = await page.getByText("Export workbook").boundingBox();
    await from.pressSequentially(typed);
    await page.mouse.click(x + 9, y + 9);
    await refused("Give whole dates that exist, such as 2026-05-01.");
    await page.getByLabel("Show").selectOption("fees");
    await refused("Give whole dates that exist, such as 2026-05-01.");
    expect(page.url()).not.toContain("fees");
  }
  await from.fill("2021-02-15");
  await page.getByLabel("To, inclusive").fill("2021-02-14");
  await refused("From is after To.");
  await page.getByLabel("To, inclusive").fill("2021-12-31");
  expect(await sentences(page)).not.toBeEmpty();
  expect(await page.locator("#reach").textContent()).toStartWith("The index ends at 2021-07-20");
  expect((await download(page, "CSV")).name).toStartWith("alice-2021-02-15-before-2021-07-20");
});

browserTest("a link to an account keeps the key, the period and the time zone", async () => {
  const kept = { from: "2020-07-05", to: "2021-07-01", timezone: "Asia/Tokyo", key: "0".repeat(64) };
  const { page } = await site.open(new URLSearchParams({ account: "alice", type: "transfers", ...kept }));
  await sentences(page);
  for (const part of ["#positions", "#list"]) {
    const link = page.locator(`${part} a`).first();
    const fields = Object.fromEntries(new URLSearchParams(await link.getAttribute("href")));
    expect(fields).toEqual({ account: (await link.textContent()).slice(1), ...kept });
  }
  await page.locator("#list a").first().click();
  await page.getByText("wrong key").waitFor();
});

browserTest(
  "all income only comes in, and a direction narrows entries, plain events, their proof and the exports",
  async () => {
    const { page, go } = await site.open("account=blurt.dao&type=income");
    expect((await allSentences(page)).filter((text) => !/^(Earned|Received)/.test(text))).toEqual([]);
    expect(rowsOf(await download(page, "CSV")).filter((row) => Number(row.blurt_out) > 0)).toEqual([]);
    for (const [direction, side, verb] of [
      ["out", "from", "Sent"],
      ["in", "to", "Received"],
    ]) {
      await go("account=alice&type=transfers&to=2020-12-31");
      await page.getByLabel("Direction").selectOption(direction);
      await page.reload();
      const entries = await allSentences(page);
      expect(new Set(entries.map((text) => text.split(" ")[0]))).toEqual(new Set([verb]));
      expect(rowsOf(await download(page, "CSV"))).toHaveLength(entries.length);
      await page.locator("#verification summary").waitFor();
      expect(await page.getByRole("alert").count()).toBe(0);
      await page.goto(`${bare.url}/?account=alice&type=transfers&direction=${direction}`);
      const count = bodiesOf("transfer").filter((body) => body[side] === "alice").length;
      expect(await allSentences(page)).toHaveLength(count);
      expect(rowsOf(await download(page, "Export CSV"))).toHaveLength(count);
      await page.getByText(new RegExp(`Verified up to .* of the ${count} shown`)).waitFor();
    }
  },
);

browserTest("a running balance that counts pay which is not listed yet says so", async () => {
  const { page, go } = await site.open("");
  for (const [query, expected] of Object.entries({
    "account=blurt.dao": /counts treasury funding at every block/,
    "account=bob": /counts witness pay at every block/,
    "account=walter": /^$/,
    "account=walter&type=fees": /^“Owned after” also counts the rows that are filtered out/,
  })) {
    await go(query);
    await sentences(page);
    expect(await page.locator("#list-note").textContent()).toMatch(expected);
  }
});
