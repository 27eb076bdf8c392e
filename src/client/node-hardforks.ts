import { LIQUID_REWARDS_HARDFORK } from "../ledger/event-rules.ts";
import { AccountHistory } from "./account-history.ts";
import type { Call } from "./rpc.ts";

// A node files every hardfork in this account's history.
const FOUNDER = "initblurt";
const MAX_ENTRIES = 20_000;

/** The last block whose liquid author rewards were not credited: infinity while they still are not, and undefined if the node does not say. */
export async function lastUncreditedBlock(call: Call): Promise<number | undefined> {
  let entries = 0;
  for await (const { block, operations } of new AccountHistory(call, FOUNDER).blocks(-1, () => true, 0)) {
    const hardforks = operations.filter(({ op }) => op[0] === "hardfork").map(({ op }) => op[1].hardfork_id);
    if (hardforks.includes(LIQUID_REWARDS_HARDFORK)) return block;
    if (hardforks.includes(LIQUID_REWARDS_HARDFORK - 1)) return Number.POSITIVE_INFINITY;
    entries += operations.length;
    if (entries > MAX_ENTRIES) break;
  }
  return undefined;
}
