import { afterAll, beforeAll, test } from "bun:test";
import { runApi } from "../../src/cli/serve/api.ts";
import { parseSettings } from "../../src/config/settings.ts";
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
    if (ledger) await ledgerOf(site.database, chain, startNode(chain), LEDGER_GENESIS_FILE).build();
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

/** The sentences of the list in view, once it has loaded and each row has its details. */
export async function sentences(page) {
  await page.waitForFunction(() => {
    const state = [...document.querySelectorAll("#ledger-state, #history-state")].find((part) => part.offsetParent);
    return (
      /That is all|match this search|Show older/.test(state?.textContent) && !document.querySelector("[aria-busy]")
    );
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
  const cells = await lines.evaluateAll((all) => all.map((line) => [...line.children].map((cell) => cell.textContent)));
  return Object.fromEntries(cells.map(([label, ...figures]) => [label, figures.join(" and ")]));
}

export async function search(page, account) {
  await page.getByRole("textbox", { name: "Account" }).fill(account);
  await page.keyboard.press("Enter");
}

export async function download(page, label) {
  const link = page.getByRole("link", { name: label, exact: true });
  const [file] = await Promise.all([page.waitForEvent("download"), link.click()]);
  return { name: file.suggestedFilename(), text: await Bun.file(await file.path()).text() };
}
