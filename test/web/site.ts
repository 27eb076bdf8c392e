import { afterAll, beforeAll, test } from "bun:test";
import { runApi } from "../../src/cli/serve/api.ts";
import { parseSettings } from "../../src/config/settings.ts";
import { toUnits } from "../../src/events/amounts.ts";
import { LEDGER_GENESIS_FILE } from "../../src/simulator/ledger-chain.ts";
import { CHROMIUM, shareBrowser } from "../support/browser.ts";
import { blocksOf, openWriter, startNode } from "../support/chains.ts";
import { createDatabase } from "../support/database.ts";
import { ledgerOf } from "../support/ledger.ts";
import { seal, sealEnv } from "../support/operators.ts";
import { jsonRpc, TEST_ENV } from "../support/services.ts";
import { freePort, recordingLog } from "../support/tools.ts";

export const browserTest = test.skipIf(!CHROMIUM);

/** One server on this chain and one browser, for all tests of a file. */
export function shareSite(chain, { ledger = false, segmentBlocks = 0 } = {}) {
  const [port, cleanups, openPage] = [freePort(), [], shareBrowser()];
  let [stopping, running] = [];
  const site = {
    ...jsonRpc(`http://127.0.0.1:${port}`),
    async start() {
      const listening = Promise.withResolvers();
      const settings = parseSettings({ ...TEST_ENV, ...site.env, API_BIND_PORT: `${port}` });
      stopping = new AbortController();
      const context = { settings, log: recordingLog().log, signal: stopping.signal };
      running = runApi(context, site.database.reader, listening.resolve);
      await Promise.race([listening.promise, running]);
    },
    async stop() {
      stopping?.abort();
      await running?.catch((error) => error.name === "AbortError" || Promise.reject(error));
    },
    /** `url` may name another server. */
    async open(query, { url = site.url, ...options } = {}) {
      const { page, problems } = await openPage({ viewport: { width: 1280, height: 900 }, ...options });
      page.setDefaultTimeout(20_000);
      const go = (search) => page.goto(`${url}/?${search}`);
      await go(query);
      return { page, problems, go };
    },
  };
  beforeAll(async () => {
    site.database = await createDatabase({ onDone: (cleanup) => cleanups.push(cleanup) });
    await (await openWriter(site.database, chain)).write(blocksOf(chain));
    if (ledger) {
      const { build, rank } = ledgerOf(site.database, chain, startNode(chain), LEDGER_GENESIS_FILE);
      await build();
      await rank();
    }
    if (segmentBlocks) {
      site.env = sealEnv({ PROOF_SEGMENT_BLOCKS: `${segmentBlocks}` });
      await seal(site.database, site.env);
    }
    await site.start();
  }, 120_000);
  afterAll(async () => {
    await site.stop();
    for (const cleanup of cleanups) await cleanup();
  }, 30_000);
  return site;
}

/** The sentences of the list, once it has loaded and each row has its details. */
export async function sentences(page) {
  await page.waitForFunction(() => {
    const state = document.querySelector("#list-state");
    const isSettled = /That is all|match this search|Show older|spelling/.test(state.textContent);
    return state.offsetParent && isSettled && !document.querySelector("[aria-busy]");
  });
  return page.locator(".sentence:visible").allTextContents();
}

export async function allSentences(page) {
  const older = page.getByRole("button", { name: "Show older" });
  for (await sentences(page); await older.isVisible(); await sentences(page)) await older.click();
  return sentences(page);
}

/** A list of amounts, by label. */
export async function amounts(page, selector) {
  const lines = page.locator(`${selector} .amounts > div`);
  await lines.first().waitFor();
  await page.locator(`${selector} [aria-busy]`).waitFor({ state: "detached" });
  const cells = await lines.evaluateAll((all) => all.map((line) => [...line.children].map((cell) => cell.textContent)));
  return Object.fromEntries(cells.map(([label, ...figures]) => [label, figures.join(" and ")]));
}

/** How many rows have each mark, once all are checked. */
export async function verdicts(page) {
  await sentences(page);
  await page.waitForFunction(() => !document.querySelector("#list .checking, #verification progress"));
  const marks = await page.locator("#list .mark").allTextContents();
  return Object.fromEntries(Object.entries(Object.groupBy(marks, String)).map(([mark, all]) => [mark, all.length]));
}

/** A table's cells, row by row. */
export async function cells(page, selector) {
  const rows = page.locator(`${selector} tr`);
  await rows.first().waitFor({ state: "attached" });
  return rows.evaluateAll((all) => all.map((row) => [...row.cells].map((cell) => cell.textContent)));
}

export const fieldsIn = (address) => Object.fromEntries(new URL(address, "http://page").searchParams);
export const units = (figure) => toUnits(figure.replace(/[,+]/g, "").replace("−", "-").split(" ")[0]);
export const total = (figures) => figures.reduce((sum, figure) => sum + units(figure), 0n);

export async function search(page, account) {
  await page.getByRole("textbox", { name: "Account" }).fill(account);
  await page.keyboard.press("Enter");
}

export async function download(page, label) {
  const link = page.getByRole("link", { name: label, exact: true });
  const [file] = await Promise.all([page.waitForEvent("download"), link.click()]);
  return { name: file.suggestedFilename(), text: await Bun.file(await file.path()).text() };
}
