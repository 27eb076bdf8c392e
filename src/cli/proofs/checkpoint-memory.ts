import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import type { Checkpoint } from "../../proofs/checkpoint.ts";
import { FatalError, messageOf } from "../../runtime/errors.ts";

/** The checkpoint of the last run, or undefined at the first. A damaged file must not pass for a first run. */
export async function recallCheckpoint(file: string): Promise<Checkpoint | undefined> {
  try {
    const checkpoint = JSON.parse(await readFile(file, "utf8"));
    if (isCheckpoint(checkpoint)) return checkpoint;
    throw new Error("it holds no checkpoint");
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ENOTDIR") return undefined;
    throw new FatalError(
      `cannot read the checkpoint remembered in ${file}: ${messageOf(error)}. ` +
        "Restore the file, or run again with --accept-change to trust the history as it is now",
    );
  }
}

/** Renamed into place, so that a crash leaves the old checkpoint or the new one. */
export async function rememberCheckpoint(file: string, checkpoint: Checkpoint): Promise<void> {
  const draft = `${file}.${crypto.randomUUID()}`;
  await mkdir(dirname(file), { recursive: true });
  try {
    await writeFile(draft, JSON.stringify(checkpoint), { flush: true });
    await rename(draft, file);
  } finally {
    await rm(draft, { force: true });
  }
}

function isCheckpoint(value: Partial<Checkpoint> | null): value is Checkpoint {
  const { formatVersion, chainId, segmentBlocks, height, time, segmentsRoot, accountsRoot } = value ?? {};
  return (
    [formatVersion, segmentBlocks, height].every((count) => Number.isSafeInteger(count) && Number(count) > 0) &&
    Number(height) % Number(segmentBlocks) === 0 &&
    [chainId, segmentsRoot, accountsRoot].every((hash) => typeof hash === "string" && /^[0-9a-f]{64}$/.test(hash)) &&
    typeof time === "string" &&
    !Number.isNaN(Date.parse(time))
  );
}
