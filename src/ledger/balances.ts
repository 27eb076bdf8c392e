import { type Asset, BLURT, VESTS } from "../events/amounts.ts";

/** What an account holds, under the node's own names where it has one. Stored data relies on the order. */
export const BALANCES = {
  balance: BLURT,
  savings_balance: BLURT,
  reward_blurt_balance: BLURT,
  pending_savings_balance: BLURT,
  escrow_balance: BLURT,
  vesting_shares: VESTS,
  reward_vesting_balance: VESTS,
  delegated_vesting_shares: VESTS,
  received_vesting_shares: VESTS,
} as const satisfies Record<string, Asset>;

export type Field = keyof typeof BALANCES;
export const FIELDS = Object.keys(BALANCES) as Field[];

/** Delegations are only lent, so they are no part of what is owned. */
export const OWNED_FIELDS: readonly Field[] = FIELDS.filter((field) => !/^(delegated|received)_/.test(field));

export const OWNED_ASSETS = new Map<string, Asset>(OWNED_FIELDS.map((field) => [field, BALANCES[field]]));

/** Those that `get_accounts` reports. */
export const NODE_FIELDS: readonly Field[] = FIELDS.filter((field) => !/^(pending|escrow)_/.test(field));

/** What accounts can be ranked by. */
export const RANKINGS = [
  "owned",
  "balance",
  "savings_balance",
  "vesting_shares",
  "delegated_vesting_shares",
  "received_vesting_shares",
] as const;
export type Ranking = (typeof RANKINGS)[number];

/** In the assets' smallest units. */
export type Balances = Record<Field, bigint>;
export type Changes = Partial<Balances>;

const ZEROS = Object.fromEntries(FIELDS.map((field) => [field, 0n])) as Balances;

export function noBalances(): Balances {
  return { ...ZEROS };
}

export function addChanges(balances: Balances, changes: Changes): void {
  for (const field in changes) balances[field as Field] += changes[field as Field] as bigint;
}

/** `changes` plus so many times `more`, without what comes to nothing. */
export function plus(changes: Changes, more: Changes = {}, times = 1n): Changes {
  const sum: Changes = {};
  for (const field of FIELDS) {
    const added = more[field];
    const units = added ? (changes[field] ?? 0n) + times * added : (changes[field] ?? 0n);
    if (units !== 0n) sum[field] = units;
  }
  return sum;
}

export function isNothing(changes: Changes): boolean {
  for (const field in changes) if (changes[field as Field] !== 0n) return false;
  return true;
}

/** What a node has more than the ledger, in the balances that a node reports. */
export function differenceFrom(booked: Changes, reported: Changes): Changes {
  const { pending_savings_balance, escrow_balance, ...difference } = plus(reported, booked, -1n);
  return difference;
}

/** A vesting rate is BLURT for one VESTS, as an integer with so many decimal places. */
export const RATE = { decimals: 12 };
const RATE_SCALE = 10n ** BigInt(RATE.decimals + VESTS.decimals - BLURT.decimals);
const HALF = RATE_SCALE / 2n;

export function rateOf(blurt: bigint, vests: bigint): bigint {
  return (blurt * RATE_SCALE) / vests;
}

/** To the nearest 0.001 BLURT, and the same for a negative amount as for a positive one. */
export function worthOf(vests: bigint, rate: bigint): bigint {
  if (vests === 0n) return 0n;
  return (vests * rate + (vests < 0n ? -HALF : HALF)) / RATE_SCALE;
}
