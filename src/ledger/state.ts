// All that the rules remember from one block to the next. It is plain data, so that it can be stored.
import { type Balances, type Changes, noBalances } from "./balances.ts";
import type { FeeRates } from "./facts.ts";
import { firstSchedule, type Schedule } from "./schedule.ts";

/** Raise it with any change to the rules or to how their results are stored: the ledger is then built again. */
export const RULES_VERSION = 3;

export const NULL_ACCOUNT = "null";
export const TREASURY = "blurt.dao";
export const LAST_KNOWN_HARDFORK = 7;

const GENESIS_SUPPLY = 388_031_775_139n;
const GENESIS_POST_FUND = 923_210_316n;
const GENESIS_SECONDS = Date.UTC(2020, 6, 4) / 1000;

/** The least that an account has held by the entries alone, which its opening must make up for. */
export interface Lowest {
  balance: bigint;
  vests: bigint;
  /** The lowest balance since its first guessed fee. */
  sinceGuess?: bigint;
}

export interface Account {
  balances: Balances;
  /** What it had before block 1, which is nothing if an operation created it. Absent if only a check can tell. */
  opening?: Changes;
  /** The BLURT behind its `reward_vesting_balance`, which a claim moves into the vesting fund. */
  rewardBacking: bigint;
  /** Kept only while it has no `opening`. */
  lowest?: Lowest;
  /** By the receiver's name. The chain allows ten. */
  routes?: Map<string, { percent: number; autoVest: boolean }>;
  powerDown?: { weekly: bigint; next: number; left: bigint };
  /** How many delegations it has lowered, and how many of those have come back, which they do in order. */
  expiring?: { lowered: number; returned: number };
}

export interface Chain {
  /** Of the last block that was booked. */
  time: number;
  hardfork: number;
  supply: bigint;
  postFund: bigint;
  /** The vesting fund, and all VESTS. Where `fundTracked` is false, only their ratio means anything. */
  fund: bigint;
  shares: bigint;
  fundTracked: boolean;
  /** The same two for rewards that are not claimed yet. */
  pendingFund: bigint;
  pendingShares: bigint;
  rates: FeeRates;
  /** Dropped once headers state the rates. */
  schedule?: Schedule;
  /** The first block from which some rule was not known, and why. */
  estimated?: { from: number; reason: string };
}

/** Gives the account to read and to change. One that it has not met is `newAccount()`. */
export type AccountOf = (name: string) => Account;

export function newAccount(): Account {
  return { balances: noBalances(), rewardBacking: 0n };
}

/** `power` is the sum of that field in the genesis file. Without the file, the fund is unknown from the start. */
export function chainAtGenesis(power?: bigint): Chain {
  const fund = power || 10n ** 18n;
  return {
    time: GENESIS_SECONDS,
    hardfork: 0,
    supply: GENESIS_SUPPLY,
    postFund: GENESIS_POST_FUND,
    fund,
    shares: fund * 1000n,
    fundTracked: Boolean(power),
    pendingFund: 0n,
    pendingShares: 0n,
    rates: { flat: 50, perKilobyte: 10 },
    schedule: firstSchedule(),
    estimated: power ? undefined : { from: 0, reason: "no genesis file is given" },
  };
}

/** An account of the genesis file, from its `balance` and `power`. */
export function genesisAccount(balance: bigint, power: bigint): Account {
  const opening: Changes = {
    ...(balance !== 0n && { balance }),
    ...(power !== 0n && { vesting_shares: power * 1000n }),
  };
  return { balances: { ...noBalances(), ...opening }, opening, rewardBacking: 0n };
}

/** The accounts that blurtd makes by itself. `held` is all the balance and power in the genesis file. */
export function builtInAccounts(held: bigint): Map<string, Account> {
  const names = [NULL_ACCOUNT, TREASURY, "blurt.regent", "miners", "temp", ...firstSchedule().witnesses.keys()];
  const rest = GENESIS_SUPPLY - GENESIS_POST_FUND - held;
  return new Map(names.map((name) => [name, genesisAccount(name === "initblurt" ? rest : 0n, 0n)]));
}
