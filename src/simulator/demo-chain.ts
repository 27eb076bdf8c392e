import { type BookkeepingChain, bookkeepingChain } from "./bookkeeping-chain.ts";
import { loadLedgerRecording } from "./ledger-recording.ts";

const HEAD_START_BLOCKS = 20;
/** Its own, so that a database of any other simulated chain refuses it. */
const DEMO_CHAIN_ID = "d".repeat(64);

/** The recording, then a block every 3 seconds from just before `since` until now. */
export async function demoChain(since: number): Promise<BookkeepingChain> {
  const headThen = (await loadLedgerRecording()).blocks.length + HEAD_START_BLOCKS;
  return bookkeepingChain({
    seed: 1,
    chainId: DEMO_CHAIN_ID,
    head: () => headThen + Math.floor((Date.now() / 1000 - since) / 3),
    timeOf: (number) => since + 3 * (number - headThen),
    reversibleBlocks: 2,
    // Whoever tries the demo compares its node's balances with the ledger's, and would take old ones for a fault.
    lag: false,
  });
}
