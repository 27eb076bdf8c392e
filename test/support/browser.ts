import { afterAll } from "bun:test";
import { chromium } from "playwright-core";
import { afterTest } from "./cleanup.ts";

export const CHROMIUM = Bun.which("chromium") ?? Bun.which("chromium-browser") ?? Bun.which("google-chrome");

const launch = () => chromium.launch({ executablePath: CHROMIUM, args: ["--disable-quic", "--disable-gpu"] });

/** `problems` collects errors, policy violations, and requests that leave the machine, which are also refused. */
async function newPage(browser, options) {
  const page = await browser.newPage(options);
  afterTest(() => page.close());
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  await page.route(
    (url) => url.hostname !== "127.0.0.1",
    (route) => problems.push(`left the machine: ${route.request().url()}`) && route.abort(),
  );
  return { page, problems };
}

export async function openPage(options = {}) {
  const browser = await launch();
  afterTest(() => browser.close());
  return newPage(browser, options);
}

/** An `openPage` whose pages share one browser. Call it at the top of a file. */
export function shareBrowser() {
  let browser = null;
  afterAll(async () => (await browser)?.close());
  return async (options = {}) => {
    browser ??= launch();
    return newPage(await browser, options);
  };
}
