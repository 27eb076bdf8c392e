// The least that any ledger must do: fetch and parse the blocks that have transactions.
import { BATCH_BLOCKS, inShards, NEW_CONNECTION } from "./plain-fetch.ts";

const BATCHES_AT_ONCE = 16;
const { NODE_URL, FIRST, LAST } = process.env;

async function post(request: object) {
  return (await fetch(NODE_URL, { ...NEW_CONNECTION, method: "POST", body: JSON.stringify(request) })).json();
}

const all: number[] = await post({ method: "with_transactions", params: [Number(LAST)] });
const numbers = all.filter((number) => number >= Number(FIRST));
const startedAt = performance.now();
await inShards(numbers.length, BATCH_BLOCKS, BATCHES_AT_ONCE, async (first, last) => {
  const calls = numbers.slice(first - 1, last).map((number, id) => {
    return { jsonrpc: "2.0", method: "condenser_api.get_block", params: [number], id };
  });
  const found = (await post(calls)).filter(({ result }) => result.transactions.length > 0);
  if (found.length !== calls.length) throw new Error("the node left out a block's transactions");
});
console.log(JSON.stringify({ blocks: numbers.length, seconds: (performance.now() - startedAt) / 1000 }));
