// An account's entries added up: one list of integers, so that any period is the difference of two lists.
import { BLURT } from "../events/amounts.ts";
import { addChanges, type Balances, type Changes, FIELDS, type Field, OWNED_ASSETS, worthOf } from "./balances.ts";
import { type Entry, type EntryKind, INCOME_KINDS, IS_FEE } from "./entry.ts";

/** The balances, the fees, the guesses, and for each kind of income its BLURT, its VESTS and their worth together. */
export type Sums = bigint[];

export const FEES = FIELDS.length;
/** The VESTS of power-ups at an estimated rate, and the number of proposal fees that were guessed. */
export const [GUESSED_VESTS, GUESSED_FEES] = [FEES + 1, FEES + 2];
const INCOME = FEES + 3;
export const SLOT_OF_FIELD = Object.fromEntries(FIELDS.map((field, slot) => [field, slot])) as Record<Field, number>;
const INCOME_SLOTS = new Map<EntryKind, number>(INCOME_KINDS.map((kind, index) => [kind, INCOME + 3 * index]));

export function noSums(): Sums {
  return new Array(INCOME + 3 * INCOME_KINDS.length).fill(0n);
}

/** The first of the sums, which are all that balances are worked out from. */
export function balanceSums(sums: Sums): Sums {
  return sums.slice(0, INCOME);
}

/** Leaves the fees and the income as they are. */
export function addToBalanceSums(
  sums: Sums,
  { kind, changes, guessed }: Pick<Entry, "kind" | "changes" | "guessed">,
): void {
  for (const field in changes) (sums[SLOT_OF_FIELD[field as Field]] as bigint) += changes[field as Field] as bigint;
  if (guessed && kind === "proposal_fee") (sums[GUESSED_FEES] as bigint)++;
  else if (guessed) (sums[GUESSED_VESTS] as bigint) += changes.vesting_shares ?? 0n;
}

export function addToSums(sums: Sums, entry: Pick<Entry, "kind" | "changes" | "guessed">, rate: bigint): void {
  const { kind, changes } = entry;
  addToBalanceSums(sums, entry);
  const slot = INCOME_SLOTS.get(kind);
  if (slot === undefined && !IS_FEE.has(kind)) return;
  const { blurt, vests } = ownedIn(changes);
  if (slot === undefined) {
    // What one account pays as a fee, another may receive.
    if (blurt < 0n) (sums[FEES] as bigint) -= blurt;
  } else if (blurt >= 0n) {
    // The treasury's side of a proposal's pay is no income.
    (sums[slot] as bigint) += blurt;
    (sums[slot + 1] as bigint) += vests;
    (sums[slot + 2] as bigint) += blurt + worthOf(vests, rate);
  }
}

/** What is owned, in each asset. */
export function ownedIn(changes: Changes): { blurt: bigint; vests: bigint } {
  let [blurt, vests] = [0n, 0n];
  for (const field in changes) {
    const asset = OWNED_ASSETS.get(field);
    if (asset === BLURT) blurt += changes[field as Field] as bigint;
    else if (asset) vests += changes[field as Field] as bigint;
  }
  return { blurt, vests };
}

/** All that is owned, in BLURT. */
export function worthIn(balances: Changes, rate: bigint): bigint {
  const { blurt, vests } = ownedIn(balances);
  return blurt + worthOf(vests, rate);
}

export function balancesIn(sums: Sums, opening: Changes = {}): Balances {
  // Spelled out in the order of FIELDS, because filling it by name is slow.
  const balances = {
    balance: sums[0],
    savings_balance: sums[1],
    reward_blurt_balance: sums[2],
    pending_savings_balance: sums[3],
    escrow_balance: sums[4],
    vesting_shares: sums[5],
    reward_vesting_balance: sums[6],
    delegated_vesting_shares: sums[7],
    received_vesting_shares: sums[8],
  } as Balances;
  addChanges(balances, opening);
  return balances;
}

export function incomeIn(sums: Sums, kind: EntryKind): [blurt: bigint, vests: bigint, worth: bigint] {
  const slot = INCOME_SLOTS.get(kind) as number;
  return sums.slice(slot, slot + 3) as [bigint, bigint, bigint];
}

/** What has come with every block. */
export function payIn(sums: Sums): Changes {
  return { balance: incomeIn(sums, "treasury_funding")[0], vesting_shares: incomeIn(sums, "producer_reward")[1] };
}

export function subtractSums(later: Sums, earlier: Sums): Sums {
  return later.map((sum, slot) => sum - (earlier[slot] as bigint));
}
