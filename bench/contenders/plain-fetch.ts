import type { AppliedOperation } from "../../src/events/event.ts";
import { blockNumbers } from "../../src/events/ranges.ts";

export const BATCH_BLOCKS = 100;
/** The node closes each connection unannounced. */
export const NEW_CONNECTION = { keepalive: false, headers: { connection: "close" } };

export function operationsRequest(first: number, last: number): string {
  const calls = blockNumbers({ first, last }).map((number, id) => {
    return { jsonrpc: "2.0", method: "condenser_api.get_ops_in_block", params: [number, false], id };
  });
  return JSON.stringify(calls);
}

/** The operations of a range, batch by batch, with no check of any kind. */
export async function* fetchBatches(url: string, first: number, last: number): AsyncGenerator<AppliedOperation[][]> {
  for (let next = first; next <= last; next += BATCH_BLOCKS) {
    const body = operationsRequest(next, Math.min(last, next + BATCH_BLOCKS - 1));
    const replies = await (await fetch(url, { ...NEW_CONNECTION, method: "POST", body })).json();
    yield replies.map((reply) => reply.result);
  }
}

/** Runs the shards of blocks 1 to `blocks`, so many at a time. */
export async function inShards(
  blocks: number,
  shardSize: number,
  atOnce: number,
  load: (first: number, last: number) => Promise<void>,
): Promise<void> {
  let next = 1;
  const work = async (): Promise<void> => {
    while (next <= blocks) {
      const first = next;
      next += shardSize;
      await load(first, Math.min(blocks, first + shardSize - 1));
    }
  };
  await Promise.all(Array.from({ length: atOnce }, work));
}
