// Fees, and the signed operations that make no wallet event.
import { BLURT, parseAmount, toUnits } from "../events/amounts.ts";
import type { Journal } from "./journal.ts";
import { decline, enrolVoter, type Schedule, setProxy, vote, witnessOf } from "./schedule.ts";
import { LAST_KNOWN_HARDFORK, NULL_ACCOUNT, TREASURY } from "./state.ts";
import { operationBytes } from "./wire.ts";

/** Witnesses vote on it since some hardfork that we do not know, and no block states it. */
export const PROPOSAL_FEE = 10_000n;
/** From this hardfork on, fees are burnt and each header states their rates. */
export const FEE_HEADER_HARDFORK = 4;
const NO_KEY = "BLT1111111111";

// biome-ignore lint/suspicious/noExplicitAny: the fields that `signedFactsOf` keeps
type Body = Record<string, any>;
type Rule = (journal: Journal, trxId: string, body: Body) => void;

export function chargeFee(journal: Journal, trxId: string, payer: string, operations: number, bytes: number): void {
  const { hardfork, rates } = journal.chain;
  if (hardfork < 1) return;
  const fee = Math.max(1, rates.flat * operations) + Math.max(1, Math.floor((rates.perKilobyte * bytes) / 1024));
  journal.pay(
    journal.charge("transaction_fee", trxId),
    payer,
    hardfork < FEE_HEADER_HARDFORK ? TREASURY : NULL_ACCOUNT,
    BigInt(fee),
  );
}

const payForAccount: Rule = (journal, trxId, { creator, fee }) =>
  journal.pay(
    journal.charge("account_creation_fee", trxId),
    creator,
    NULL_ACCOUNT,
    toUnits(parseAmount(fee, BLURT) ?? null),
  );

const createAccount: Rule = (journal, _, { new_account_name }) => {
  journal.accountOf(new_account_name).opening ??= {};
};

/** `voters` names the fields whose accounts take part in the vote from then on. */
function scheduling(voters: string[], change: (schedule: Schedule, body: Body, now: number) => void): Rule {
  return ({ chain: { schedule, time }, accountOf }, _, body) => {
    if (!schedule) return;
    for (const field of voters)
      if (body[field]) enrolVoter(schedule, body[field], accountOf(body[field]).balances.vesting_shares);
    change(schedule, body, time);
  };
}

const setWitnessProperties = scheduling([], (schedule, { owner, props }) => {
  const witness = witnessOf(schedule, owner);
  for (const [name, hex] of props) {
    if (name === "operation_flat_fee") witness.flat = amountInHex(hex);
    if (name === "bandwidth_kbytes_fee") witness.perKilobyte = amountInHex(hex);
    if (name === "new_signing_key") witness.signing = /[^0]/.test(hex);
  }
});

export const OTHER_RULES: Record<string, Rule> = {
  claim_account: payForAccount,
  create_claimed_account: createAccount,
  account_create(journal, trxId, body) {
    payForAccount(journal, trxId, body);
    createAccount(journal, trxId, body);
  },
  create_proposal(journal, trxId, { creator }) {
    const cause = journal.charge("proposal_fee", trxId, journal.chain.hardfork > LAST_KNOWN_HARDFORK);
    journal.pay(cause, creator, TREASURY, PROPOSAL_FEE);
  },
  set_withdraw_vesting_route(journal, _, { from_account, to_account, percent, auto_vest }) {
    const owner = journal.accountOf(from_account);
    owner.routes ??= new Map();
    if (Number.isInteger(percent) && percent > 0)
      owner.routes.set(to_account, { percent, autoVest: auto_vest === true });
    else owner.routes.delete(to_account);
  },
  witness_set_properties(journal, trxId, body) {
    setWitnessProperties(journal, trxId, body);
    // It needs no account's authority, so from hardfork 5 on it is charged by itself.
    if (journal.chain.hardfork >= 5)
      chargeFee(journal, trxId, body.owner, 1, operationBytes(["witness_set_properties", body]) ?? 0);
  },
  witness_update: scheduling([], (schedule, { owner, block_signing_key }) => {
    witnessOf(schedule, owner).signing = !String(block_signing_key).startsWith(NO_KEY);
  }),
  account_witness_vote: scheduling(["account"], (schedule, { account, witness, approve }) =>
    vote(schedule, account, witness, approve),
  ),
  account_witness_proxy: scheduling(["account", "proxy"], (schedule, { account, proxy }) =>
    setProxy(schedule, account, proxy),
  ),
  decline_voting_rights: scheduling([], (schedule, body, now) => decline(schedule, body.account, body.decline, now)),
};

/** A binary asset starts with its amount, lowest byte first. */
function amountInHex(hex: string): number {
  return Number.parseInt((hex.slice(0, 12).match(/../g) ?? []).reverse().join(""), 16) || 0;
}
