import { toUnits } from "../../src/events/amounts.ts";
import { blockNumbers } from "../../src/events/ranges.ts";
import { NODE_FIELDS } from "../../src/ledger/balances.ts";
import { AccountLedger } from "../../src/queries/ledger/account.ts";
import { ChainFacts } from "../../src/queries/ledger/chain-facts.ts";
import { readMarksAt } from "../../src/store/ledger/pay.ts";

/**
 * An account's answered figures at every block of its life, and `off`: what they have more than the node had.
 * It takes the path of `get_balances`, but for all blocks at once.
 */
export function figuresOf({ reader }, chain, account, first = 1) {
  return reader.snapshot(async (sql, tip) => {
    const [ledger] = await AccountLedger.openAll({ sql, tip, facts: new ChainFacts() }, [account]);
    const marks = await readMarksAt(sql, account, blockNumbers({ first, last: tip.ledgerBlock }));
    return (await ledger.sumsAt(marks)).flatMap((sums, place) => {
      const block = first + place;
      const [truth, figures] = [chain.stateAt(block).accounts[account], ledger.figuresAt(sums, block)];
      if (!truth) return [];
      const off = NODE_FIELDS.map((field) => [field, figures.balances[field] - toUnits(truth[field].split(" ")[0])]);
      return { account, block, ...figures, off: Object.fromEntries(off.filter(([, units]) => units !== 0n)) };
    });
  });
}

export const isWrong = ({ off }) => Object.keys(off).length > 0;

/** Short enough to read in a failure. */
export const firstOf = (figures) =>
  figures.slice(0, 2).map(({ account, block, basis, off }) => ({ account, block, basis, off }));
