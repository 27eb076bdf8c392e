import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const ROOT: string = join(import.meta.dir, "../..");

export function filesIn(directory: string): Map<string, string> {
  const paths = [...new Bun.Glob("**").scanSync(directory)].sort();
  return new Map(paths.map((path) => [path, readFileSync(join(directory, path), "utf8")]));
}

/** The files that a tool writes into a directory. */
export async function outputOf(write: (directory: string) => Promise<unknown>): Promise<Map<string, string>> {
  const directory = mkdtempSync(join(tmpdir(), "wallet-generate-"));
  try {
    await write(directory);
    return filesIn(directory);
  } finally {
    rmSync(directory, { recursive: true });
  }
}

/** Runs one of the development dependencies' programs. */
export function tool(name: string, args: string[]) {
  return Bun.$`${process.execPath} run --silent --bun ${name} ${args}`.cwd(ROOT);
}
