import { chromium } from "playwright-core";
import { afterTest } from "./cleanup.ts";

export const CHROMIUM = Bun.which("chromium") ?? Bun.which("chromium-browser") ?? Bun.which("google-chrome");

/** `problems` collects errors, policy violations, and requests that leave the machine, which are also refused. */
export async function openPage(options = {}) {
  const browser = await chromium.launch({ executablePath: CHROMIUM, args: ["--disable-quic", "--disable-gpu"] });
  afterTest(() => browser.close());
  const page = await browser.newPage(options);
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  await page.route(
    (url) => url.hostname !== "127.0.0.1",
    (route) => problems.push(`left the machine: ${route.request().url()}`) && route.abort(),
  );
  return { page, problems };
}
