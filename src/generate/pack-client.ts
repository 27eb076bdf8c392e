// Packs the generated client as a package of its own, which has no dependencies.
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Command } from "commander";
import { build } from "rolldown";
import { ROOT } from "./files.ts";

const NAME = "blurt-wallet-client";
const BUNDLED = ["@noble/curves", "@noble/hashes", "eventsource-parser"];
const read = (path: string): string => readFileSync(join(ROOT, path), "utf8");

async function writePackage(directory: string): Promise<void> {
  for (const [format, extension] of [
    ["esm", "mjs"],
    ["cjs", "cjs"],
  ] as const) {
    await build({
      input: join(ROOT, "src/generated/client.js"),
      output: { format, file: join(directory, `client.${extension}`) },
    });
  }
  for (const name of ["client.d.mts", "client.d.cts"])
    copyFileSync(join(ROOT, "src/generated/client.d.ts"), join(directory, name));
  copyFileSync(join(ROOT, "docs/wallets.md"), join(directory, "README.md"));
  const notices = BUNDLED.map((name) => `This package includes ${name}:\n\n${read(`node_modules/${name}/LICENSE`)}`);
  writeFileSync(join(directory, "LICENSE"), [read("LICENSE"), ...notices].join("\n\n"));
  const { version, license } = JSON.parse(read("package.json"));
  const manifest = {
    name: NAME,
    version,
    description: "Wallet history and balances for the Blurt blockchain, from an indexer or a node",
    license,
    main: "./client.cjs",
    types: "./client.d.cts",
    exports: { ".": { import: "./client.mjs", require: "./client.cjs" }, "./package.json": "./package.json" },
    sideEffects: false,
    engines: { node: ">=20" },
  };
  writeFileSync(join(directory, "package.json"), JSON.stringify(manifest, null, 2));
}

const options = new Command("pack:client")
  .description(`Make the package ${NAME}, and print its path.`)
  .requiredOption("--destination <directory>", "where to put the tarball")
  .parse()
  .opts<{ destination: string }>();
const destination = resolve(options.destination);
const directory = mkdtempSync(join(tmpdir(), "wallet-client-"));
try {
  mkdirSync(destination, { recursive: true });
  await writePackage(directory);
  console.log(
    (await Bun.$`${process.execPath} pm pack --quiet --destination ${destination}`.cwd(directory).text()).trim(),
  );
} finally {
  rmSync(directory, { recursive: true });
}
