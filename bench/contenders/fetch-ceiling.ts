// Fetch and parse on every core, with no check, no decoding and no store.
import { availableParallelism } from "node:os";
import { fetchBatches, inShards } from "./plain-fetch.ts";

const BATCHES_AT_ONCE = 3;
const threads = availableParallelism();
const { NODE_URL, BLOCKS, SHARD_SIZE, THREAD } = process.env;

if (Bun.isMainThread) {
  for (let thread = 0; thread < threads; thread++) {
    new Worker(import.meta.url, { env: { ...process.env, THREAD: String(thread) } });
  }
} else {
  let blocks = 0;
  await inShards(Number(BLOCKS), Number(SHARD_SIZE), BATCHES_AT_ONCE, async (first, last) => {
    if (Math.floor(first / Number(SHARD_SIZE)) % threads !== Number(THREAD)) return;
    for await (const batch of fetchBatches(NODE_URL, first, last)) blocks += batch.length;
  });
  console.log(blocks);
}
