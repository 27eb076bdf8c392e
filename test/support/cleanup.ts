import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const cleanups = [];

/** Runs after the current test, latest first. */
export function afterTest(cleanup) {
  cleanups.push(cleanup);
}

export function disposeAfterTest(resource) {
  afterTest(() => resource[Symbol.asyncDispose]());
  return resource;
}

export async function runCleanups() {
  const stack = new AsyncDisposableStack();
  for (const cleanup of cleanups.splice(0)) stack.defer(cleanup);
  await stack.disposeAsync();
}

export function temporaryDirectory() {
  const directory = mkdtempSync(join(tmpdir(), "wallet-test-"));
  afterTest(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}
