import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import config from "../biome.json";
import { temporaryDirectory } from "./support/cleanup.ts";
import { ROOT } from "./support/commands.ts";

// The commands wire all the parts, and generated files are not linted.
const WITHOUT_RULE = ["cli", "generated"];
const FOLDERS = readdirSync(join(ROOT, "src"), { withFileTypes: true })
  .filter((entry) => entry.isDirectory() && entry.name !== "proto")
  .map((entry) => entry.name);

/** For each folder with a rule, the other folders that it may import from. */
const ALLOWED = new Map(
  config.overrides.flatMap(({ includes, linter }) => {
    const group = linter.rules.style.noRestrictedImports?.options.patterns[0].group;
    return group ? [[includes[0].split("/")[1], group.flatMap((glob) => /^!\*\*\/([^/]+)/.exec(glob)?.[1] ?? [])]] : [];
  }),
);

/** The paths of those files that the project's layer rules refuse. */
async function refusedOf(files) {
  const directory = temporaryDirectory();
  await Bun.write(join(directory, "biome.json"), JSON.stringify({ ...config, vcs: { enabled: false } }));
  for (const [path, code] of Object.entries(files)) await Bun.write(join(directory, "src", path), code);
  const biome = join(ROOT, "node_modules/.bin/biome");
  const report = await Bun.$`${process.execPath} ${biome} lint --reporter=github --max-diagnostics=none`
    .cwd(directory)
    .nothrow()
    .text();
  const found = report.matchAll(/^::error title=\S*no(?:Restricted\w+|ImportCycles),file=[^,]*src\/([^,]+)/gm);
  return [...new Set([...found].map(([, path]) => path))].sort();
}

test("every folder of src has a rule", () => {
  expect(FOLDERS.filter((folder) => !ALLOWED.has(folder) && !WITHOUT_RULE.includes(folder))).toEqual([]);
});

test("a folder may import only those whose rules come before its own, so there is no cycle", () => {
  const below = ["generated"];
  for (const [folder, allowed] of ALLOWED) {
    expect([folder, allowed.filter((other) => !below.includes(other))]).toEqual([folder, []]);
    below.push(folder);
  }
});

test("an import of a folder that is not allowed is refused, at any depth and for types too", async () => {
  const files = {};
  for (const [folder, allowed] of ALLOWED) {
    for (const other of [...FOLDERS, "brand-new"].filter((name) => name !== folder && !allowed.includes(name))) {
      files[`${folder}/${other}.ts`] = `import "../${other}/a.ts";`;
      files[`${folder}/deep/${other}.ts`] = `import type { A } from "../../${other}/b/a.ts"; export type B = A;`;
    }
  }
  expect(await refusedOf(files)).toEqual(Object.keys(files).sort());
});

test("the layers' promises hold, and a right import passes", async () => {
  const wrong = {
    "api/a.ts": 'export { a } from "../store/read/reader.ts";',
    "api/b.ts": 'import "../node/rpc/rpc.ts";',
    "api/c.ts": 'import "postgres";',
    "cli/a.ts": 'import "./b.ts";',
    "cli/b.ts": 'import "./a.ts";',
    "client/a.ts": 'import "../node/rpc/http.ts";',
    "contract/a.ts": "Bun.sleep(1);",
    "events/a.ts": 'import "node:fs";',
    "ledger/a.ts": 'fetch("/");',
    "runtime/a.ts": 'import "../events/event.ts";',
    "simulator/a.ts": 'import "../events/decode.ts";',
    "web/a.ts": 'await import("../store/connection.ts");',
  };
  const right = {
    "api/v2/a.ts": 'import "../../queries/queries.ts";',
    "simulator/b.ts": 'import "../events/event.ts";',
  };
  expect(await refusedOf({ ...wrong, ...right })).toEqual(Object.keys(wrong));
});
