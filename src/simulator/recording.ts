import { gunzipSync } from "node:zlib";
import type { AppliedOperation } from "../events/event.ts";
import type { BlockReplies, SignedBlock } from "./blocks.ts";

const recordedBytes = new WeakMap<object, Buffer>();

/** As `readReplies`, for a gzipped file. Its strings need not be UTF-8, so each reply's bytes are kept for `bytesOf`. */
export async function readExactReplies<Reply extends object>(file: string): Promise<Reply[]> {
  const lines = gunzipSync(await Bun.file(file).bytes())
    .toString("latin1")
    .trimEnd()
    .split("\n");
  return lines.map((line) => {
    const bytes = Buffer.from(line, "latin1");
    const reply = JSON.parse(bytes.toString());
    recordedBytes.set(reply, bytes);
    return reply;
  });
}

export function bytesOf(result: unknown): Buffer | undefined {
  return recordedBytes.get(result as object);
}

/** Line n of such a file is a node's reply for block n. */
export async function readReplies<Reply>(file: URL): Promise<Reply[]> {
  // Only "\n" ends a line: a memo holds U+2028.
  const lines = (await Bun.file(file).text()).split("\n").filter((line) => line !== "");
  return lines.map((line) => JSON.parse(line));
}

/** The 321 blocks that a real blurtd 0.7.0 produced on a private chain, through hardforks 0 to 7. */
export async function loadRecording(
  operationsFile: URL = new URL("recording/ops.jsonl", import.meta.url),
): Promise<BlockReplies[]> {
  const operations = await readReplies<AppliedOperation[]>(operationsFile);
  const blocks = await readReplies<SignedBlock>(new URL("recording/blocks.jsonl", import.meta.url));
  return blocks.map((block, index) => ({ block, operations: operations[index] ?? [] }));
}
