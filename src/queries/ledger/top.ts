import { describeAmounts } from "../../contract/amounts.ts";
import { invalid } from "../../contract/errors.ts";
import type { TopAccounts } from "../../contract/ledger.ts";
import { BLURT, fromUnits } from "../../events/amounts.ts";
import { formatTime } from "../../events/time.ts";
import { Zone } from "../../events/zone.ts";
import { RANKINGS, type Ranking } from "../../ledger/balances.ts";
import { TREASURY } from "../../ledger/state.ts";
import { worthIn } from "../../ledger/sums.ts";
import { readSweep } from "../../store/adjustments/sweep.ts";
import { blockOfEdition, readEditions } from "../../store/balances/editions.ts";
import { type Rank, readRanks } from "../../store/balances/top.ts";
import { AccountLedger, incomplete, MOST_BLOCKS_BEHIND, type Snapshot } from "./account.ts";
import { describeRate } from "./answers.ts";
import { type Figures, OwnerLedger } from "./owner.ts";

const CURSOR = /^([a-z_]+)~([1-9]\d{0,14})~(\d{1,50})~([a-z\d.-]{1,16})$/;

/** Where a page goes on. All pages are of the first one's edition, or a change between them could hide an account. */
type Resume = Rank & { edition: number };

export function parseRanking(typed: string | null | undefined): Ranking {
  const by = RANKINGS.find((name) => name === (typed ?? "owned").trim().toLowerCase());
  if (by) return by;
  throw invalid("by", `expected one of ${RANKINGS.join(", ")}`);
}

export function parseTopCursor(by: Ranking, cursor: string | null | undefined): Resume | undefined {
  if (cursor == null) return undefined;
  const [, ranking, edition = "", score = "", name = ""] = CURSOR.exec(cursor) ?? [];
  if (ranking === by) return { edition: Number(edition), score, name };
  throw invalid("cursor", "pass the next_cursor of an earlier page with the same by, unchanged");
}

/** For an answer about all accounts. Gives a ledger that stands for them. */
export async function requireEveryAccount(snapshot: Snapshot): Promise<AccountLedger> {
  const [any] = (await AccountLedger.openAll(snapshot, [TREASURY])) as [AccountLedger];
  if (any.state.genesis !== null || (await readSweep(snapshot.sql)).whole) return any;
  throw incomplete(
    "not every account is known until all are checked against the node; run audit --balances, or set LEDGER_GENESIS_FILE",
  );
}

export async function readTopAccounts(
  snapshot: Snapshot,
  by: Ranking,
  limit: number,
  after: Resume | undefined,
): Promise<Omit<TopAccounts, "indexer">> {
  const [any, kept] = await Promise.all([requireEveryAccount(snapshot), readEditions(snapshot.sql)]);
  any.requireEnd(Number.POSITIVE_INFINITY);
  if (!kept?.isValid || blockOfEdition(kept.newest) < any.state.height - MOST_BLOCKS_BEHIND)
    throw incomplete("the accounts are not ranked yet; let the indexer catch up, or run ledger");
  const edition = after?.edition ?? kept.newest;
  if (edition < kept.oldest || edition > kept.newest)
    throw invalid("cursor", "its ranking is kept no longer; start again from the first page");
  const block = blockOfEdition(edition);
  const mark = await any.markAt(block);
  const ranks = await readRanks(snapshot.sql, by, edition, mark.rate, after, limit + 1);
  const last = ranks.length > limit ? ranks[limit - 1] : undefined;
  const names = ranks.slice(0, limit).map(({ name }) => name);
  const owner = new OwnerLedger(await AccountLedger.openAll(snapshot, names), Zone.UTC);
  const figures = names.length > 0 ? (await owner.figuresAfter([block])).flat() : [];
  return {
    by,
    block_num: block,
    timestamp: formatTime(mark.time),
    vesting_rate: describeRate(mark.rate),
    items: names.map((account, place) => {
      const { balances, basis } = figures[place] as Figures;
      return {
        account,
        owned: fromUnits(worthIn(balances, mark.rate), BLURT),
        balances: describeAmounts(balances),
        basis,
      };
    }),
    next_cursor: last ? [by, edition, last.score, last.name].join("~") : null,
  };
}
