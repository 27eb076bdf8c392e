// Seeded transactions that their senders can afford. Each is booked as it is drawn.
import type { Operation } from "../events/event.ts";
import { type FeeInfo, nodeTime } from "./blocks.ts";
import { accountOf, addUnclaimed, type Books, blurt, DAY, laterRulesOf, vest, vests } from "./books.ts";
import { pick } from "./random.ts";

/** Accounts of the genesis file, so every stretch of the chain has them. */
export const USERS = ["alice", "bob", "carol", "dave", "erin", "frank", "gina-genesis", "heidi", "agent.smith"];

const MEMOS = ["", "", "thanks", "rent", "for the photo", "café ☕"];
/** Far more than any fee. */
const RESERVE = 10_000n;
const MAX_SAVINGS_REQUESTS = 100;
// A reference block, an expiry, the lengths of three lists, and one signature.
const ENVELOPE_BYTES = 6 + 4 + 3 + 65;
const ASSET_BYTES = 16;
const FIXED_BYTES: Record<string, number> = {
  amount: ASSET_BYTES,
  vesting_shares: ASSET_BYTES,
  reward_blurt: ASSET_BYTES,
  reward_vests: ASSET_BYTES,
  daily_pay: ASSET_BYTES,
  request_id: 4,
  start_date: 4,
  end_date: 4,
  weight: 2,
};

interface Turn {
  books: Books;
  from: string;
  to: string;
  random: () => number;
}

/** Gives nothing where the sender has nothing to do it with. */
type Action = (turn: Turn) => Operation | undefined;

/** Up to a thousandth, and at least one unit if there is one. */
function partOf(held: bigint, random: () => number): bigint {
  return held > 0n ? 1n + BigInt(Math.floor(Number(held / 1000n) * random() ** 4)) : 0n;
}

function spend({ books, from, random }: Turn): bigint {
  const sender = accountOf(books, from);
  const amount = partOf(sender.balance - RESERVE, random);
  sender.balance -= amount;
  return amount;
}

const transfer: Action = (turn) => {
  const { books, from, to, random } = turn;
  const amount = spend(turn);
  accountOf(books, to).balance += amount;
  return ["transfer", { from, to, amount: blurt(amount), memo: pick(random, MEMOS) }];
};

const powerUp: Action = (turn) => {
  const { books, from } = turn;
  const amount = spend(turn);
  vest(books, accountOf(books, from), amount);
  return ["transfer_to_vesting", { from, to: from, amount: blurt(amount) }];
};

const powerDown: Action = ({ books, from, random }) => {
  const owner = accountOf(books, from);
  const total = partOf(owner.vesting_shares - owner.delegated_vesting_shares, random);
  if (owner.powerDownLeft > 0n || total === 0n) return undefined;
  owner.powerDownLeft = total;
  owner.vesting_withdraw_rate = (total + 3n) / 4n;
  owner.nextPowerDown = books.time + 7 * DAY;
  return ["withdraw_vesting", { account: from, vesting_shares: vests(total) }];
};

const save: Action = (turn) => {
  const { books, from } = turn;
  const amount = spend(turn);
  accountOf(books, from).savings_balance += amount;
  return ["transfer_to_savings", { from, to: from, amount: blurt(amount), memo: "" }];
};

const unsave: Action = ({ books, from, to, random }) => {
  const saver = accountOf(books, from);
  const open = books.withdrawals.filter((withdrawal) => withdrawal.from === from).map(({ request_id }) => request_id);
  const amount = partOf(saver.savings_balance, random);
  if (amount === 0n || open.length >= MAX_SAVINGS_REQUESTS) return undefined;
  const request_id = Math.max(0, ...open) + 1;
  saver.savings_balance -= amount;
  books.withdrawals.push({ from, to, request_id, memo: "", units: Number(amount), due: books.time + 3 * DAY });
  return ["transfer_from_savings", { from, request_id, to, amount: blurt(amount), memo: "" }];
};

/** Ends the delegation between the two, or else makes one. */
const delegate: Action = ({ books, from, to, random }) => {
  const [lender, key] = [accountOf(books, from), `${from}/${to}`];
  const before = books.delegations[key] ?? 0;
  const free = lender.vesting_shares - lender.delegated_vesting_shares - lender.powerDownLeft;
  const after = before > 0 ? 0n : partOf(free, random);
  if (before === 0 && after === 0n) return undefined;
  if (before > 0) books.returns.push({ account: from, units: before, due: books.time + 5 * DAY });
  books.delegations[key] = Number(after);
  lender.delegated_vesting_shares += after;
  accountOf(books, to).received_vesting_shares += after - BigInt(before);
  return ["delegate_vesting_shares", { delegator: from, delegatee: to, vesting_shares: vests(after) }];
};

const claim: Action = ({ books, from }) => {
  const owner = accountOf(books, from);
  const { reward_blurt_balance: liquid, reward_vesting_balance: shares, rewardBacking: backing } = owner;
  if (shares === 0n) return undefined;
  addUnclaimed(books, owner, -backing, -shares);
  books.totals.total_vesting_fund_blurt += backing;
  books.totals.total_vesting_shares += shares;
  owner.vesting_shares += shares;
  owner.balance += liquid;
  owner.reward_blurt_balance = 0n;
  return ["claim_reward_balance", { account: from, reward_blurt: blurt(liquid), reward_vests: vests(shares) }];
};

const vote: Action = ({ books, from, to }) => [
  "vote",
  { voter: from, author: to, permlink: `post-${books.block}`, weight: 10_000 },
];

const propose: Action = ({ books, from, to }) => {
  const [creator, fee] = [accountOf(books, from), BigInt(laterRulesOf(books)?.proposalFee ?? 0)];
  if (creator.balance <= fee + RESERVE) return undefined;
  creator.balance -= fee;
  accountOf(books, "blurt.dao").balance += fee;
  const period = { start_date: nodeTime(books.time + DAY), end_date: nodeTime(books.time + 30 * DAY) };
  const text = { subject: "A proposal", permlink: `post-${books.block}`, extensions: [] };
  return ["create_proposal", { creator: from, receiver: to, ...period, daily_pay: blurt(1000), ...text }];
};

const WEIGHTS: [Action, number][] = [
  [vote, 30],
  [transfer, 30],
  [claim, 10],
  [powerUp, 3],
  [save, 2],
  [unsave, 1],
  [delegate, 1],
  [powerDown, 1],
];
const ACTIONS = WEIGHTS.flatMap(([action, weight]) => Array<Action>(weight).fill(action));
const LATER_ACTIONS = [...ACTIONS, propose];

/** None, or one with one or two operations of one sender, whose fee goes to `null`. */
export function drawTransaction(books: Books, random: () => number, rates: FeeInfo): Operation[] {
  const from = pick(random, USERS);
  const to = pick(
    random,
    USERS.filter((name) => name !== from),
  );
  const sender = accountOf(books, from);
  const operations: Operation[] = [];
  for (let left = random() < 0.1 ? 2 : 1; left > 0 && sender.balance > RESERVE; left--) {
    const operation = pick(random, laterRulesOf(books) ? LATER_ACTIONS : ACTIONS)({ books, from, to, random });
    if (operation) operations.push(operation);
  }
  if (operations.length > 0) charge(books, from, operations, rates);
  return operations;
}

export function hasActiveBot(books: Books): books is Books & { bot: string } {
  return books.bot !== undefined && accountOf(books, books.bot).balance > RESERVE;
}

export function botVote(books: Books, rates: FeeInfo): Operation | undefined {
  if (!hasActiveBot(books)) return undefined;
  const operation: Operation = ["vote", { voter: books.bot, author: "alice", permlink: "a-post", weight: 10_000 }];
  charge(books, books.bot, [operation], rates);
  return operation;
}

function charge(books: Books, payer: string, operations: Operation[], rates: FeeInfo): void {
  const bytes = operations.reduce((sum, operation) => sum + bytesOf(operation), ENVELOPE_BYTES);
  const forBytes = Math.max(1, Math.floor((rates.bandwidth_kbytes_fee * bytes) / 1024));
  const forVotes = operations.filter(([type]) => type === "vote").length * (laterRulesOf(books)?.voteSurcharge ?? 0);
  const fee = BigInt(rates.operation_flat_fee * operations.length + forBytes + forVotes);
  accountOf(books, payer).balance -= fee;
  accountOf(books, "null").balance += fee;
}

/** With its type tag. Every string here is so short that its length takes one byte. */
function bytesOf([, body]: Operation): number {
  const sizes = Object.entries(body).map(
    ([field, value]) => FIXED_BYTES[field] ?? 1 + Buffer.byteLength(String(value)),
  );
  return sizes.reduce((sum, size) => sum + size, 1);
}
