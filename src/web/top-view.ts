import { failedAs } from "../client/errors.ts";
import type { Ranking, TopAccounts } from "../contract/ledger.ts";
import { readableTime } from "./clock.ts";
import { byId, element, estimateMark, figure, fill, prose } from "./dom.ts";
import { client } from "./indexer.ts";
import { showList } from "./paged-list.ts";
import { quantity } from "./wording.ts";
import { amountOf } from "./worth.ts";

const PAGE_SIZE = 25;

export function showTopAccounts(ranking: string, atLeast: number, superseded: AbortSignal): Promise<void> {
  const by = ranking as Ranking;
  let rank = 0;
  const row = ({ account, owned, balances, basis }: TopAccounts["items"][number], rate: string): HTMLElement =>
    element(
      "li",
      { class: "row", tabindex: -1 },
      element("span", { class: "note" }, String(++rank)),
      element("span", {}, ...prose(`@${account}`), " ", estimateMark(basis === "estimated")),
      figure(by === "owned" ? quantity(owned, "BLURT") : amountOf(by, balances[by], rate)),
    );
  const read = async (cursor: string | null) => {
    const page = await client.getTopAccounts({ by, cursor, limit: PAGE_SIZE }).catch((error) => {
      // Without a ledger nothing is ranked, and the page is still of use.
      if (cursor || !failedAs(error, "incomplete")) throw error;
      return undefined;
    });
    if (!superseded.aborted) {
      byId("ranking").hidden = !page;
      fill(byId("top-time"), page && `At ${readableTime(page.timestamp)}`);
    }
    return { lines: page?.items.map((item) => row(item, page.vesting_rate)) ?? [], next: page?.next_cursor ?? null };
  };
  return showList(
    { id: "top-list", noun: ["account", "accounts"], words: ["Top", "Show more"], atLeast, read },
    superseded,
  );
}
