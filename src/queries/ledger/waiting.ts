import { pause } from "../../runtime/waiting.ts";
import type { Tip } from "../../store/read/window.ts";
import type { AnswerCache } from "../answer-cache.ts";
import { hasPassed, MOST_BLOCKS_BEHIND } from "./account.ts";

const [WAIT_MS, LOOK_EVERY_MS] = [1000, 10];

/** How far a request reaches: to a block, or up to a time, which is infinite for the newest. */
export type Reach = { block: number } | { to: number };

/** The ledger follows the index by a moment. A caller who has just been given an event must find it booked. */
export class LedgerWait {
  /** A ledger that did not come in time is not waited for again until it has moved. */
  private stuckAt: number | undefined;

  constructor(private readonly cache: AnswerCache) {}

  /** Whether the ledger is about to get nearer to what is asked for. */
  private isAboutToAdvance(tip: Tip, reach: Reach, indexed = tip.irreversible): boolean {
    const { ledgerBlock } = tip;
    if (ledgerBlock === 0 || ledgerBlock >= indexed || indexed - ledgerBlock > MOST_BLOCKS_BEHIND) return false;
    if (ledgerBlock === this.stuckAt) return false;
    return "block" in reach ? reach.block > ledgerBlock && reach.block <= indexed : !hasPassed(tip, reach.to);
  }

  /** `attempt` gives undefined if its snapshot is not ready. Most are, so it is tried before any wait. */
  async whenBooked<T>(reach: Reach, attempt: (isReady: (tip: Tip) => boolean) => Promise<T | undefined>): Promise<T> {
    const prompt = await attempt((tip) => !this.isAboutToAdvance(tip, reach));
    if (prompt !== undefined) return prompt;
    await this.until(reach);
    return (await attempt(() => true)) as T;
  }

  /** Until it has booked what is asked for, of all that is indexed now. */
  async until(reach: Reach): Promise<void> {
    let tip = await this.cache.tip(true);
    const [indexed, giveUpAt] = [tip.irreversible, Date.now() + WAIT_MS];
    while (this.isAboutToAdvance(tip, reach, indexed)) {
      await pause(LOOK_EVERY_MS);
      tip = await this.cache.tip(true);
      if (Date.now() >= giveUpAt) this.stuckAt = tip.ledgerBlock;
    }
  }
}
