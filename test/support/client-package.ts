import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./commands.ts";

/** Lets a program in this directory import `blurt-wallet-client`, by way of `blurt-wallet-indexer/client`. */
export async function linkClient(cwd) {
  const client = join(cwd, "node_modules/blurt-wallet-client");
  await Bun.write(join(client, "package.json"), '{ "type": "module", "exports": "./index.js" }');
  await Bun.write(join(client, "index.js"), 'export * from "blurt-wallet-indexer/client";');
  symlinkSync(ROOT, join(cwd, "node_modules/blurt-wallet-indexer"));
}
