// The page's layout, keyboard and focus, and keeping the reader's place.
import { beforeAll, expect } from "bun:test";
import { dayOf, secondsOf } from "../../src/events/time.ts";
import { ledgerChain } from "../../src/simulator/ledger-chain.ts";
import { storePrices } from "../../src/store/prices.ts";
import { amounts, browserTest, sentences, shareSite, verdicts } from "./site.ts";

const chain = await ledgerChain();
const site = shareSite(chain, { ledger: true, segmentBlocks: chain.head / 2 });
// The same chain without a ledger.
const bare = shareSite(chain, { segmentBlocks: 600 });
const day = (date) => dayOf(secondsOf(`${date}T00:00:00`));
const focused = (page) =>
  page.evaluate(() => document.activeElement.id || document.activeElement.className || document.activeElement.tagName);
const older = (page) => page.getByRole("button", { name: "Show older" });

beforeAll(async () => {
  const days = Array.from({ length: 400 }, (_, at) => day("2020-07-01") + at);
  const priced = days.filter((one) => one < day("2021-03-10") || one > day("2021-03-12"));
  await storePrices(site.database.sql, "EUR", new Map(priced.map((one) => [one, "0.5"])), true);
});

browserTest("the place and the typing are kept through an outage, and the place after a link and Back", async () => {
  const { page } = await site.open("account=alice");
  for (const _ of Array(3)) {
    await sentences(page);
    await older(page).click();
  }
  const rows = await sentences(page);
  await verdicts(page);
  await site.stop();
  await older(page).click();
  await page.locator("#freshness").getByText("does not answer").waitFor();
  await page.getByLabel("Counterparty").fill("pegg");
  await site.start();
  await page.waitForFunction((count) => document.querySelectorAll("#list .row").length > count, rows.length);
  const more = await sentences(page);
  expect(more.slice(0, rows.length)).toEqual(rows);
  expect(await page.getByLabel("Counterparty").inputValue()).toBe("pegg");
  await page.keyboard.press("Control+A");
  await page.keyboard.press("Delete");

  const link = page.locator("#list a").last();
  await link.scrollIntoViewIfNeeded();
  const { y } = await link.boundingBox();
  await link.click();
  await page.waitForURL((url) => url.searchParams.get("account") !== "alice");
  await page.goBack();
  await page.waitForFunction(() => scrollY > 1000);
  expect(await sentences(page)).toEqual(more);
  expect(Math.abs((await link.boundingBox()).y - y)).toBeLessThan(60);
});

browserTest("skip links lead to the rows and to Show older, and the focus is never dropped", async () => {
  const { page } = await site.open("account=alice");
  await sentences(page);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
    return focused(page);
  };
  expect(await press("Tab", "Enter")).toBe("rows");
  await press("Tab", "Enter");
  expect(await page.locator(":focus").textContent()).toBe("Show older");
  expect(await press("Enter")).toMatch(/list-state|row/);
  await sentences(page);
  expect(await focused(page)).toBe("row");
  for (const name of ["b", "bob"]) {
    await page.getByLabel("Counterparty").fill(name);
    expect(await press("Enter")).toBe("INPUT");
  }
  await sentences(page);
  await page.locator("#list a").first().focus();
  await page.goBack();
  await page.getByRole("alert").waitFor();
  expect(await focused(page)).not.toBe("BODY");
});

browserTest("axes follow a switch to dark mode, and a kind keeps its colour", async () => {
  const { page, go } = await site.open("");
  await page.addInitScript(() => {
    const { fillText, fill } = CanvasRenderingContext2D.prototype;
    window.inks = new Set();
    window.keys = {};
    let swatch = "";
    Object.assign(CanvasRenderingContext2D.prototype, {
      fill(...path) {
        swatch = this.fillStyle;
        fill.apply(this, path);
      },
      fillText(text, x, y) {
        window.inks.add(this.fillStyle);
        window.keys[text] = swatch;
        fillText.call(this, text, x, y);
      },
    });
  });
  const colours = [];
  for (const account of ["blurt.dao", "victor"]) {
    await go(`account=${account}`);
    colours.push(await (await page.waitForFunction(() => window.keys["Beneficiary rewards"])).jsonValue());
  }
  expect(colours).toEqual(["#8b5cf6", "#8b5cf6"]);
  await amounts(page, "#income");
  await page.evaluate(() => window.inks.clear());
  await page.emulateMedia({ colorScheme: "dark" });
  await page.waitForFunction(() => window.inks.size > 0);
  expect(await page.evaluate(() => [...window.inks])).toEqual(["#a6a9b3"]);
});

browserTest("at 1024 px a total stays in its card, and a long Under way is not cut", async () => {
  const { page, go } = await site.open("", { viewport: { width: 1024, height: 768 } });
  for (const account of ["blurt.dao", "initblurt,alice,bob,victor,carol"]) {
    await go(`account=${account}`);
    await sentences(page);
    const [card, sum] = [
      await page.locator("#holdings").boundingBox(),
      await page.locator(".total .figure").boundingBox(),
    ];
    expect(sum.x + sum.width).toBeLessThanOrEqual(card.x + card.width);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(1024);
  }
  await page.locator("#positions summary").click();
  expect(String(await page.locator("#positions li:visible").count())).toBe(
    await page.locator("#positions-count").textContent(),
  );
  expect(
    await page
      .locator("#positions ul")
      .evaluateAll((lists) => lists.some((list) => list.scrollHeight > list.clientHeight)),
  ).toBe(false);
});

browserTest("a chart gives its values on hover and under the arrow keys", async () => {
  const { page } = await site.open("account=alice&interval=month");
  const [canvas, spoken] = [page.locator("#balance canvas"), page.locator("#balance output")];
  await canvas.waitFor();
  const months = await page
    .locator("#balance tbody tr")
    .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));
  const values = months.map(([date, blurt, power]) => `${date}, BLURT: ${blurt}, Blurt Power: ${power}`);
  await page.locator("#balance > summary").focus();
  await page.keyboard.press("Tab");
  expect(await spoken.textContent()).toBe(values.at(-1));
  await page.keyboard.press("ArrowLeft");
  expect(await spoken.textContent()).toBe(values.at(-2));
  await page.keyboard.press("Tab");
  expect(await spoken.textContent()).toBe("");
  await canvas.hover();
  await spoken.getByText("BLURT").waitFor();
  expect(values.slice(1, -2)).toContain(await spoken.textContent());
});

browserTest("another interval keeps the rows, and a run of arrow keys is one step back", async () => {
  const { page } = await site.open("account=alice");
  await page.getByRole("button", { name: "Show older" }).click();
  const rows = await sentences(page);
  expect(rows.filter((text) => !/^(Lowered|Ended) the delegation/.test(text))).toHaveLength(50);
  const steps = () => page.evaluate(() => history.length);
  const before = await steps();
  await page.getByLabel("Chart interval").focus();
  for (const _ of Array(3)) await page.keyboard.press("ArrowDown");
  await page.getByText("Owned at the end of each month").waitFor();
  expect([await sentences(page), await steps()]).toEqual([rows, before]);
  await page.getByLabel("Show").focus();
  for (const _ of Array(4)) await page.keyboard.press("ArrowDown");
  expect((await sentences(page)).filter((text) => !text.endsWith("for writing"))).toEqual([]);
  expect(await steps()).toBe(before + 1);
  await page.goBack();
  expect(await page.getByLabel("Show").inputValue()).toBe("all");
});

browserTest("at 320 px, figures are whole and the first row is on the first screen, also after a filter", async () => {
  const { page } = await site.open("account=alice", { viewport: { width: 320, height: 640 }, colorScheme: "dark" });
  const firstRowEnd = async () => {
    await sentences(page);
    return page
      .locator(".sentence:visible")
      .first()
      .evaluate((row) => row.getBoundingClientRect().bottom + scrollY);
  };
  expect(await firstRowEnd()).toBeLessThan(640);
  await page.getByText("Filter and export").click();
  await page.getByRole("button", { name: "All time" }).click();
  expect(await firstRowEnd()).toBeLessThan(640);
  await page.locator("#income canvas").waitFor({ state: "attached" });
  await page.locator(".fold").evaluateAll((folds) => folds.map((fold) => fold.toggleAttribute("open", true)));
  for (const { url } of [site, bare]) {
    if (url === bare.url) await page.goto(`${url}/?account=alice`);
    await sentences(page);
    const boxes = await page.locator(".figure:visible").evaluateAll((figures) =>
      figures.map((figure) => {
        const [{ left, right }, ...more] = figure.getClientRects();
        return { text: figure.textContent, isWhole: more.length === 0 && left >= 0 && right <= 320 };
      }),
    );
    expect(boxes.length).toBeGreaterThan(25);
    expect(boxes.filter(({ isWhole }) => !isWhole)).toEqual([]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);
  }
  expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe("rgb(20, 21, 24)");
});

browserTest("a balance has its closing date, and at 320 px the dates stand apart", async () => {
  const { page, go } = await site.open("", { viewport: { width: 320, height: 640 } });
  await page.addInitScript(() => {
    const { fillText, clearRect } = CanvasRenderingContext2D.prototype;
    Object.assign(CanvasRenderingContext2D.prototype, {
      clearRect(...area) {
        this.canvas.dates = [];
        clearRect.apply(this, area);
      },
      fillText(text, x, y) {
        const middle = x + this.getTransform().e;
        if (/^\d{4}-/.test(text)) this.canvas.dates.push({ middle, width: this.measureText(text).width });
        fillText.call(this, text, x, y);
      },
    });
  });
  for (const query of ["account=alice", "account=alice&from=2020-11-10&to=2021-01-15&interval=month"]) {
    await go(query);
    await page.getByText("Balance over time").click();
    const drawn = await page.waitForFunction(() => {
      const { dates, clientWidth } = document.querySelector("#balance canvas") ?? {};
      return clientWidth > 200 && dates?.length > 1 && dates;
    });
    const dates = await drawn.jsonValue();
    for (const [at, { middle, width }] of dates.slice(1).entries())
      expect(middle - dates[at].middle).toBeGreaterThan(width + 10);
  }
  expect(await page.locator("#balance tbody th").allTextContents()).toEqual(["2020-11-30", "2020-12-31", "2021-01-15"]);
  expect(await page.locator("#balance td:nth-child(3)").last().textContent()).toEndWith(" BP");
});

browserTest(
  "at 1280 by 900 the first row is in view, and an address with view=history opens a row to its transaction id",
  async () => {
    const { page } = await site.open("account=alice&to=2021-07-19");
    await sentences(page);
    await page.locator("#income canvas").waitFor();
    const { y, height } = await page.locator("#list li").first().boundingBox();
    expect(y + height).toBeLessThan(900);
    await page.goto(`${site.url}/?account=alice&type=transfers&view=history`);
    const [newest] = (await site.call("get_wallet_history", { account: "alice", op_types: ["transfer"], limit: 1 }))
      .items;
    await sentences(page);
    await page.locator("#list summary").first().press("Enter");
    await page.locator("#list li").first().getByText(newest.trx_id).waitFor();
  },
);
