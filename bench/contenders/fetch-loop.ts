// The least that any indexer must do: fetch and parse, with enough requests in flight to keep the node busy.
import { BATCH_BLOCKS, fetchBatches, inShards } from "./plain-fetch.ts";

const BATCHES_AT_ONCE = 16;
const { NODE_URL, BLOCKS } = process.env;

let blocks = 0;
await inShards(Number(BLOCKS), BATCH_BLOCKS, BATCHES_AT_ONCE, async (first, last) => {
  for await (const batch of fetchBatches(NODE_URL, first, last))
    blocks += batch.filter((operations, index) => operations[0].block === first + index).length;
});
console.log(blocks);
