import type { Exchange } from "../../src/simulator/node.ts";

// Timed on blurtd 0.7.0, in microseconds of one of its threads.
const THREADS = 2;
const REQUEST_MICROS = 190;
const CALL_MICROS = { get_ops_in_block: 42, get_block: 145, get_block_header: 30 };

/** Holds each reply back until blurtd would have made it. No CPU is burnt, as if the node had cores of its own. */
export function blurtdCosts(): (exchange: Pick<Exchange, "calls">) => Promise<undefined> {
  // Threads are booked on a clock of their own, so a timer that fires late delays one reply and not the queue.
  const freeAt: number[] = Array(THREADS).fill(0);
  return async ({ calls }) => {
    const micros = calls.reduce((sum, { method }) => sum + (CALL_MICROS[method] ?? 0), REQUEST_MICROS);
    const thread = freeAt.indexOf(Math.min(...freeAt));
    freeAt[thread] = Math.max(freeAt[thread], performance.now()) + micros / 1000;
    await Bun.sleep(Math.ceil(freeAt[thread] - performance.now()));
  };
}

/** The most blocks a second that such a node gives. */
export function blurtdLimit(batchBlocks: number): number {
  return (THREADS * batchBlocks * 1e6) / (REQUEST_MICROS + batchBlocks * CALL_MICROS.get_ops_in_block);
}

/** The least time in which such a node gives every block's operations, and the blocks that have transactions. */
export function blurtdSeconds(blocks: number, withTransactions: number, batchBlocks: number): number {
  const signedMicros = withTransactions * (REQUEST_MICROS / batchBlocks + CALL_MICROS.get_block);
  return blocks / blurtdLimit(batchBlocks) + signedMicros / THREADS / 1e6;
}
