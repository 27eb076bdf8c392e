// The simulated node's own books. They share no code with the ledger, so that each is a check on the other.
import { nodeTime, parseTime } from "./blocks.ts";
import type { NodeState } from "./ledger-recording.ts";

const ACCOUNT_AMOUNTS = {
  balance: blurt,
  savings_balance: blurt,
  reward_blurt_balance: blurt,
  vesting_shares: vests,
  reward_vesting_balance: vests,
  delegated_vesting_shares: vests,
  received_vesting_shares: vests,
  vesting_withdraw_rate: vests,
};

const TOTALS = {
  current_supply: blurt,
  total_vesting_fund_blurt: blurt,
  total_vesting_shares: vests,
  pending_rewarded_vesting_blurt: blurt,
  pending_rewarded_vesting_shares: vests,
  sps_interval_ledger: blurt,
};

export const NEVER = -1;
export const DAY = 86_400;

export interface Account extends Record<keyof typeof ACCOUNT_AMOUNTS, bigint> {
  created: string;
  /** The BLURT behind its unclaimed VESTS. */
  rewardBacking: bigint;
  powerDownLeft: bigint;
  nextPowerDown: number;
}

interface Owed {
  units: number;
  due: number;
}

/** What balances do not tell. Amounts are in the smallest units, and times in seconds. */
export interface OpenPositions {
  routes: { from: string; to: string; percent: number; autoVest: boolean }[];
  /** By `delegator/delegatee`. */
  delegations: Record<string, number>;
  /** Delegated VESTS on their way back. */
  returns: (Owed & { account: string })[];
  /** Escrows that lack an approval. */
  refunds: (Owed & { account: string })[];
  withdrawals: (Owed & { from: string; to: string; request_id: number; memo: string })[];
}

/** The form of recording/ledger/open.json, which holds the node's figures at its last block. */
export interface HiddenState extends OpenPositions {
  rewardBacking: Record<string, number>;
  powerDownLeft: Record<string, number>;
}

/** A hardfork 8, whose rules no block states. Amounts are in thousandths of a BLURT. */
export interface LaterRules {
  /** It ends this block. */
  block: number;
  proposalFee: number;
  /** Burnt for each vote, on top of the header's rates. */
  voteSurcharge: number;
  /** Below 20, since the witness is paid from what is left. */
  treasuryPercent: number;
}

export interface Books extends OpenPositions {
  /** An account whose vote opens every block that may have transactions, while it can afford the fee. */
  bot?: string;
  later?: LaterRules;
  block: number;
  time: number;
  hardfork: number;
  totals: Record<keyof typeof TOTALS, bigint>;
  accounts: Record<string, Account>;
}

export function blurt(units: bigint | number): string {
  return `${decimal(units, 3)} BLURT`;
}

export function vests(units: bigint | number): string {
  return `${decimal(units, 6)} VESTS`;
}

export function accountOf(books: Books, name: string): Account {
  return books.accounts[name] as Account;
}

/** The later rules, once they hold. */
export function laterRulesOf({ later, block }: Books): LaterRules | undefined {
  return later && block > later.block ? later : undefined;
}

export function openBooks(block: number, hardfork: number, { dgp, accounts }: NodeState, hidden: HiddenState): Books {
  const { rewardBacking, powerDownLeft, ...positions } = hidden;
  const opened = Object.entries(accounts).map(([name, fields]) => [
    name,
    {
      ...unitsIn(fields, ACCOUNT_AMOUNTS),
      created: fields.created,
      rewardBacking: BigInt(rewardBacking[name] ?? 0),
      powerDownLeft: BigInt(powerDownLeft[name] ?? 0),
      nextPowerDown: parseTime(fields.next_vesting_withdrawal as string),
    },
  ]);
  const time = parseTime(dgp.time as string);
  return { ...positions, block, time, hardfork, totals: unitsIn(dgp, TOTALS), accounts: Object.fromEntries(opened) };
}

export function stateOf({ time, totals, accounts }: Books): NodeState {
  const reported = Object.entries(accounts).map(([name, account]) => [
    name,
    {
      name,
      created: account.created,
      ...textsOf(account, ACCOUNT_AMOUNTS),
      to_withdraw: String(account.powerDownLeft),
      withdrawn: "0",
      next_vesting_withdrawal: nodeTime(account.nextPowerDown),
    },
  ]);
  return { dgp: { time: nodeTime(time), ...textsOf(totals, TOTALS) }, accounts: Object.fromEntries(reported) };
}

/** Buys VESTS for the account at the fund's price, and returns how many. */
export function vest({ totals }: Books, account: Account, amount: bigint): bigint {
  const bought = (amount * totals.total_vesting_shares) / totals.total_vesting_fund_blurt;
  totals.total_vesting_fund_blurt += amount;
  totals.total_vesting_shares += bought;
  account.vesting_shares += bought;
  return bought;
}

/** Takes VESTS out of the fund, and returns the BLURT that they were worth. */
export function unvest({ totals }: Books, shares: bigint): bigint {
  const worth = (shares * totals.total_vesting_fund_blurt) / totals.total_vesting_shares;
  totals.total_vesting_fund_blurt -= worth;
  totals.total_vesting_shares -= shares;
  return worth;
}

export function addUnclaimed({ totals }: Books, account: Account, backing: bigint, shares: bigint): void {
  account.rewardBacking += backing;
  account.reward_vesting_balance += shares;
  totals.pending_rewarded_vesting_blurt += backing;
  totals.pending_rewarded_vesting_shares += shares;
}

export function unitsOf(amount: string): bigint {
  return BigInt(amount.replace(/\D/g, ""));
}

function decimal(units: bigint | number, places: number): string {
  if (units < 0) throw new Error(`The simulated books hold a negative amount, ${units}.`);
  const digits = String(units).padStart(places + 1, "0");
  return `${digits.slice(0, -places)}.${digits.slice(-places)}`;
}

type Formats<Field extends string> = Record<Field, (units: bigint) => string>;

function unitsIn<Field extends string>(texts: Record<string, string>, formats: Formats<Field>): Record<Field, bigint> {
  const entries = Object.keys(formats).map((field) => [field, unitsOf(texts[field] as string)]);
  return Object.fromEntries(entries);
}

function textsOf<Field extends string>(
  units: Record<NoInfer<Field>, bigint>,
  formats: Formats<Field>,
): Record<string, string> {
  return Object.fromEntries((Object.keys(formats) as Field[]).map((field) => [field, formats[field](units[field])]));
}
