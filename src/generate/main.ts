// Writes every generated file. With --check it writes nothing, and fails if one is stale.
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { configurationPage, envExample } from "../config/documents.ts";
import { bundleClient } from "./client.ts";
import { filesIn, ROOT } from "./files.ts";
import { generateProto } from "./proto.ts";

const GENERATED = "src/generated";

const files = new Map([
  [".env.example", envExample()],
  ["docs/configuration.md", configurationPage(readFileSync(join(ROOT, "docs/configuration.md"), "utf8"))],
  ...[...(await generateProto())].map(([path, text]) => [`${GENERATED}/v2/${path}`, text] as const),
  ...[...(await bundleClient())].map(([path, text]) => [`${GENERATED}/${path}`, text] as const),
]);

const present = existsSync(join(ROOT, GENERATED)) ? [...filesIn(join(ROOT, GENERATED)).keys()] : [];
const leftOver = present.map((path) => `${GENERATED}/${path}`).filter((path) => !files.has(path));
const stale = [...files].filter(
  ([path, text]) => !existsSync(join(ROOT, path)) || readFileSync(join(ROOT, path), "utf8") !== text,
);

if (!process.argv.includes("--check")) {
  for (const path of leftOver) rmSync(join(ROOT, path));
  for (const [path, text] of stale) await Bun.write(join(ROOT, path), text);
} else if (stale.length + leftOver.length > 0) {
  console.error(`Stale; run \`bun run generate\`: ${[...stale.map(([path]) => path), ...leftOver].join(", ")}`);
  process.exit(1);
}
