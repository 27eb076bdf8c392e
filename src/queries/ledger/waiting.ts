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

  async tipFor(reach: Reach): Promise<Tip> {
    const reaches = (tip: Tip): boolean =>
      "block" in reach ? reach.block <= tip.ledgerBlock : hasPassed(tip, reach.to);
    const isNewest = "to" in reach && !Number.isFinite(reach.to);
    let tip = await this.cache.tip(isNewest);
    if (!isNewest && !reaches(tip)) tip = await this.cache.tip(true);
    const { irreversible: indexed, ledgerBlock } = tip;
    if (ledgerBlock === 0 || indexed - ledgerBlock > MOST_BLOCKS_BEHIND || ("block" in reach && reach.block > indexed))
      return tip;
    for (
      const giveUpAt = Date.now() + WAIT_MS;
      !reaches(tip) && tip.ledgerBlock < indexed && tip.ledgerBlock !== this.stuckAt;
    ) {
      await pause(LOOK_EVERY_MS);
      tip = await this.cache.tip(true);
      if (Date.now() >= giveUpAt) this.stuckAt = tip.ledgerBlock;
    }
    return tip;
  }
}
