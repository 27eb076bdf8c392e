// A block, made and booked in blurtd's order.
import type { Operation } from "../events/event.ts";
import type { Content, FeeInfo } from "./blocks.ts";
import { botVote, drawTransaction, USERS } from "./booked-transactions.ts";
import { accountOf, addUnclaimed, type Books, blurt, DAY, laterRulesOf, NEVER, unvest, vest, vests } from "./books.ts";
import { pick } from "./random.ts";

export const LAST_HARDFORK = 7;
const ROUND_BLOCKS = 21;
const HOUR = 3600;

/** Begins the next block, and books one of its transactions at each step. */
export function* openBlock(books: Books, random: () => number): Generator<Operation[]> {
  const fees = feesOf(++books.block);
  if (books.hardfork < LAST_HARDFORK) return;
  const vote = botVote(books, fees);
  if (vote) yield [vote];
  for (let left = Math.floor(random() * 4); left > 0; left--) {
    const operations = drawTransaction(books, random, fees);
    if (operations.length > 0) yield operations;
  }
}

export function nextBlock(books: Books, time: number, random: () => number): Content {
  const transactions = [...openBlock(books, random)];
  const number = books.block;
  const settled = books.hardfork >= LAST_HARDFORK;
  const newHour = Math.floor(time / HOUR) > Math.floor(books.time / HOUR);
  books.time = time;

  const virtual = returnDelegations(books);
  burn(books);
  const seat = number % ROUND_BLOCKS;
  const witness = `initblurt${seat || ""}`;
  const pay = inflate(books, witness, seat === ROUND_BLOCKS - 1 ? 5n : 1n);
  if (settled && random() < 0.5) virtual.push(...payPost(books, random));
  virtual.push(...payPowerDowns(books), ...paySavings(books));
  for (const { account, units } of takeDue(books.refunds, time)) accountOf(books, account).balance += BigInt(units);
  if (newHour) {
    virtual.push(["sps_fund", { additional_funds: blurt(books.totals.sps_interval_ledger) }]);
    books.totals.sps_interval_ledger = 0n;
  }
  const production = { witness, pay: vests(pay), fees: books.hardfork >= 4 ? feesOf(number) : undefined };
  // A chain that starts at genesis goes through the hardforks at once, before its first transaction.
  if (!settled || number === books.later?.block) virtual.push(["hardfork", { hardfork_id: ++books.hardfork }]);
  return { transactions, virtual, production };
}

function feesOf(block: number): FeeInfo {
  const round = Math.floor((block - 1) / ROUND_BLOCKS);
  return { operation_flat_fee: 45 + (round % 7), bandwidth_kbytes_fee: 40 + 40 * (round % 5) };
}

/** The list is in order of its dates. */
function takeDue<Item extends { due: number }>(items: Item[], time: number): Item[] {
  const waiting = items.findIndex(({ due }) => due > time);
  return items.splice(0, waiting < 0 ? items.length : waiting);
}

function returnDelegations(books: Books): Operation[] {
  return takeDue(books.returns, books.time).map(({ account, units }) => {
    accountOf(books, account).delegated_vesting_shares -= BigInt(units);
    return ["return_vesting_delegation", { account, vesting_shares: vests(units) }];
  });
}

/** Here only fees and routed power-downs reach `null`. */
function burn(books: Books): void {
  const sink = accountOf(books, "null");
  books.totals.current_supply -= sink.balance + unvest(books, sink.vesting_shares);
  sink.balance = 0n;
  sink.vesting_shares = 0n;
}

/** Returns the witness's pay, in VESTS. */
function inflate(books: Books, witness: string, weight: bigint): bigint {
  const { totals } = books;
  const yearly = BigInt(Math.max(95, 978 - Math.floor(books.block / 250_000)));
  const issue = (totals.current_supply * yearly) / (10_000n * 10_512_000n);
  const part = (percent: number): bigint => (issue * BigInt(percent)) / 100n;
  const [posts, holders, treasury] = [part(65), part(15), part(laterRulesOf(books)?.treasuryPercent ?? 10)];
  const pay = ((issue - posts - holders - treasury) * 21n * weight) / 25n;
  totals.current_supply += posts + holders + treasury + pay;
  totals.total_vesting_fund_blurt += holders;
  totals.sps_interval_ledger += treasury;
  accountOf(books, "blurt.dao").balance += treasury;
  return vest(books, accountOf(books, witness), pay);
}

function payPost(books: Books, random: () => number): Operation[] {
  const [author, curator, permlink] = [pick(random, USERS), pick(random, USERS), `post-${books.block}`];
  const quarter = BigInt(10 + Math.floor(random() * 1000));
  const reward = rewardInVests(books, curator, 2n * quarter);
  const vesting_payout = rewardInVests(books, author, quarter);
  accountOf(books, author).reward_blurt_balance += quarter;
  return [
    ["curation_reward", { curator, reward, comment_author: author, comment_permlink: permlink }],
    ["author_reward", { author, permlink, blurt_payout: blurt(quarter), vesting_payout }],
  ];
}

function rewardInVests(books: Books, name: string, amount: bigint): string {
  const { totals } = books;
  const shares =
    (amount * (totals.total_vesting_shares + totals.pending_rewarded_vesting_shares)) /
    (totals.total_vesting_fund_blurt + totals.pending_rewarded_vesting_blurt);
  addUnclaimed(books, accountOf(books, name), amount, shares);
  return vests(shares);
}

function payPowerDowns(books: Books): Operation[] {
  const fills: Operation[] = [];
  for (const from in books.accounts) {
    const owner = accountOf(books, from);
    if (owner.nextPowerDown === NEVER || owner.nextPowerDown > books.time) continue;
    const limits = [owner.vesting_withdraw_rate, owner.powerDownLeft, owner.vesting_shares];
    const total = BigInt(Math.min(...limits.map(Number)));
    let rest = total;
    const routes = books.routes.filter((route) => route.from === from);
    for (const { to, percent, autoVest } of routes.sort((a, b) => Number(b.autoVest) - Number(a.autoVest))) {
      const part = (total * BigInt(percent)) / 10_000n;
      if (part > 0n) fills.push(fill(books, from, to, part, autoVest));
      rest -= part;
    }
    fills.push(fill(books, from, from, rest, false));
    owner.powerDownLeft -= total;
    owner.nextPowerDown += 7 * DAY;
    if (owner.powerDownLeft === 0n || owner.vesting_shares === 0n)
      Object.assign(owner, { powerDownLeft: 0n, vesting_withdraw_rate: 0n, nextPowerDown: NEVER });
  }
  return fills;
}

function fill(books: Books, from: string, to: string, shares: bigint, inVests: boolean): Operation {
  const paid = inVests ? shares : unvest(books, shares);
  accountOf(books, from).vesting_shares -= shares;
  accountOf(books, to)[inVests ? "vesting_shares" : "balance"] += paid;
  const deposited = inVests ? vests(paid) : blurt(paid);
  return ["fill_vesting_withdraw", { from_account: from, to_account: to, withdrawn: vests(shares), deposited }];
}

function paySavings(books: Books): Operation[] {
  return takeDue(books.withdrawals, books.time).map(({ from, to, units, request_id, memo }) => {
    accountOf(books, to).balance += BigInt(units);
    return ["fill_transfer_from_savings", { from, to, amount: blurt(units), request_id, memo }];
  });
}
