import { SimulatedChain } from "./chain.ts";
import { loadRecording } from "./recording.ts";
import { trafficContent } from "./traffic.ts";

const HEAD_START_BLOCKS = 20;

/** The recording, then a block every 3 seconds from just before `since` until now. */
export async function demoChain(since: number): Promise<SimulatedChain> {
  const recording = await loadRecording();
  const headThen = recording.length + HEAD_START_BLOCKS;
  return new SimulatedChain({
    recording,
    head: () => headThen + Math.floor((Date.now() / 1000 - since) / 3),
    timeOf: (number) => since + 3 * (number - headThen),
    content: trafficContent({ seed: 1, accounts: 20, walletOperations: 2, otherOperations: 2, postBytes: 200 }),
    reversibleBlocks: 2,
  });
}
