import { describeAmounts } from "../../contract/amounts.ts";
import type { AccountBalances, Holdings } from "../../contract/ledger.ts";
import { formatTime } from "../../events/time.ts";
import { worthIn } from "../../ledger/sums.ts";
import type { Mark } from "../../store/ledger/pay.ts";
import type { AccountLedger } from "./account.ts";
import { describeRate, describeValue } from "./answers.ts";
import { type Figures, type OwnerLedger, sumOf } from "./owner.ts";

/** After a block, or else before `end`. */
export async function readBalances(
  owner: OwnerLedger,
  block: number | undefined,
  end: number,
  listsEach: boolean,
): Promise<Omit<AccountBalances, "indexer">> {
  const marks = await (block === undefined ? owner.marksBefore([end]) : owner.marksAt(block));
  const mark = marks[0]?.[0] as Mark;
  const figures = (await owner.figuresAt(marks, end)).flat();
  function describe({ balances, basis }: Figures, ledgers: readonly AccountLedger[]): Holdings {
    return {
      account: ledgers.map(({ name }) => name).join(),
      balances: describeAmounts(balances),
      basis,
      checked_block: Math.min(...ledgers.map(({ checkedBlock }) => checkedBlock)) || null,
      exists: ledgers.every(({ exists }) => exists),
      ...(owner.prices && describeValue(owner.prices, worthIn(balances, mark.rate), owner.closingDay(end, mark))),
    };
  }
  return {
    block_num: mark.number,
    timestamp: formatTime(Math.min(mark.time, end - 1)),
    vesting_rate: describeRate(mark.rate),
    ...describe(sumOf(figures), owner.ledgers),
    ...(listsEach && { accounts: owner.ledgers.map((ledger, place) => describe(figures[place] as Figures, [ledger])) }),
  };
}
