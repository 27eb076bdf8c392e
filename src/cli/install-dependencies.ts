// Lets `demo`, `start` and `test` be the first command in a fresh clone. It must import no dependency.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { dependencies, devDependencies } from "../../package.json";

const root = join(import.meta.dir, "../..");
const withDevelopment = process.argv.includes("--dev");

async function isInstalled([name, version]: [string, string]): Promise<boolean> {
  const manifest = join(root, "node_modules", name, "package.json");
  return existsSync(manifest) && (await Bun.file(manifest).json()).version === version;
}

const wanted = Object.entries({ ...dependencies, ...(withDevelopment && devDependencies) });
if (!(await Promise.all(wanted.map(isInstalled))).every(Boolean)) {
  console.error("Installing dependencies...");
  const command = [process.execPath, "install", "--frozen-lockfile", ...(withDevelopment ? [] : ["--production"])];
  process.exit(await Bun.spawn(command, { cwd: root, stdout: 2, stderr: 2 }).exited);
}
