// What a node's own account history says that an account's events are. It uses nothing from src/.

const split = (asset) => asset.split(" ")[0];
const liquid = (asset) => ({ amount: split(asset), symbol: "BLURT" });
const vesting = (asset) => ({ vesting_amount: split(asset), vesting_symbol: "VESTS" });
const both = (from, to, fields, roles = ["sender", "receiver"]) => [
  { account: from, role: roles[0], counterparty: to, ...fields },
  { account: to, role: roles[1], counterparty: from, ...fields },
];
const payout = (op) => ({
  ...liquid(op.blurt_payout),
  ...vesting(op.vesting_payout),
  author: op.author,
  permlink: op.permlink,
});

export const EFFECTS = {
  transfer: (op) => both(op.from, op.to, { ...liquid(op.amount), memo: op.memo }),
  transfer_to_savings: (op) => EFFECTS.transfer(op),
  transfer_from_savings: (op) => EFFECTS.transfer(op).map((side) => ({ ...side, request_id: op.request_id })),
  cancel_transfer_from_savings: (op) => [{ account: op.from, role: "sender", request_id: op.request_id }],
  fill_transfer_from_savings: (op) => EFFECTS.transfer_from_savings(op).slice(1),
  transfer_to_vesting: (op) => both(op.from, op.to || op.from, liquid(op.amount)),
  withdraw_vesting: (op) => [{ account: op.account, role: "owner", ...vesting(op.vesting_shares) }],
  fill_vesting_withdraw: (op) => [
    {
      account: op.to_account,
      role: "receiver",
      counterparty: op.from_account,
      ...(op.deposited.endsWith("BLURT")
        ? { ...liquid(op.deposited), ...vesting(op.withdrawn) }
        : vesting(op.deposited)),
    },
  ],
  delegate_vesting_shares: (op) =>
    both(op.delegator, op.delegatee, vesting(op.vesting_shares), ["delegator", "delegatee"]),
  return_vesting_delegation: (op) => EFFECTS.withdraw_vesting(op),
  claim_reward_balance: (op) => [
    { account: op.account, role: "owner", ...liquid(op.reward_blurt), ...vesting(op.reward_vests) },
  ],
  interest: (op) => [{ account: op.owner, role: "owner", ...liquid(op.interest) }],
  author_reward: (op) => [{ account: op.author, role: "author", ...payout(op) }],
  curation_reward: (op) => [
    {
      account: op.curator,
      role: "curator",
      ...vesting(op.reward),
      author: op.comment_author,
      permlink: op.comment_permlink,
    },
  ],
  comment_benefactor_reward: (op) => [{ account: op.benefactor, role: "beneficiary", ...payout(op) }],
  escrow_transfer: (op) => both(op.from, op.to, liquid(op.blurt_amount)),
  escrow_approve: (op) => both(op.from, op.to, {}),
  escrow_dispute: (op) => both(op.from, op.to, {}),
  escrow_release: (op) => both(op.from, op.receiver, liquid(op.blurt_amount)),
  proposal_pay: (op) => [{ account: op.receiver, role: "receiver", ...liquid(op.payment) }],
};

export const ALL_TYPES = Object.keys(EFFECTS);

export const RECORDED_ACCOUNTS = [
  ...["alice", "bob", "carol", "dave", "erin", "frank", "agent.smith", "newbie"],
  ...["gina-genesis", "initblurt", "blurt.dao", "null"],
];

const NULLS = Object.fromEntries(
  "amount symbol vesting_amount vesting_symbol counterparty memo author permlink request_id"
    .split(" ")
    .map((field) => [field, null]),
);

/** Newest first, without `block_seq` and `op_in_trx`, which account history does not tell. */
export function eventsInHistory(account, entries) {
  const events = entries.flatMap(([, { op, block, trx_id, virtual_op, timestamp }]) =>
    (EFFECTS[op[0]]?.(op[1]) ?? []).map((effect) => ({
      ...NULLS,
      ...effect,
      op_type: op[0],
      block_num: block,
      trx_id: virtual_op === 0 ? trx_id : null,
      virtual_op,
      timestamp: `${timestamp}Z`,
    })),
  );
  return events.filter((event) => event.account === account).reverse();
}

export const withoutPlace = ({ block_seq: _, op_in_trx: __, id: ___, ...event }) => event;

const ID_FIELDS =
  "account role op_type trx_id amount vesting_amount counterparty memo author permlink request_id".split(" ");

/** For whole blocks' events, newest first. */
export function withIds(events) {
  const seen = new Map();
  return events.map((event) => {
    const content = ID_FIELDS.map((field) =>
      field === "memo" && event.op_type === "fill_transfer_from_savings" ? null : event[field],
    );
    const stem = `${event.block_num}-${Bun.SHA256.hash(JSON.stringify(content), "hex").slice(0, 32)}`;
    seen.set(stem, (seen.get(stem) ?? -1) + 1);
    return { ...event, id: `${stem}-${seen.get(stem)}` };
  });
}

function sum(events, field, places) {
  const units = events.reduce((total, event) => total + BigInt((event[field] ?? "0").replace(".", "")), 0n);
  const digits = String(units).padStart(places + 1, "0");
  return `${digits.slice(0, -places)}.${digits.slice(-places)}`;
}

/** The block of the 321-block recording at whose end hardfork 7 was applied. */
export const RECORDED_HARDFORK_7 = 273;

/** Without the block of hardfork 7, what was not credited is known only where there was nothing to credit. */
export function totalsOf(events, hardfork7 = undefined) {
  const liquid = events.filter(({ op_type, amount }) => op_type === "author_reward" && amount !== "0.000");
  const unpaid = liquid.filter(({ block_num }) => block_num <= hardfork7);
  const uncredited_amount = hardfork7 === undefined && liquid.length > 0 ? null : sum(unpaid, "amount", 3);
  const total = (type) => {
    const own = events.filter((event) => event.op_type === type);
    return {
      ...(type !== "curation_reward" && { amount: sum(own, "amount", 3), symbol: "BLURT" }),
      ...(type === "author_reward" && { uncredited_amount }),
      vesting_amount: sum(own, "vesting_amount", 6),
      vesting_symbol: "VESTS",
      count: own.length,
    };
  };
  const types = ["author_reward", "curation_reward", "comment_benefactor_reward", "claim_reward_balance"];
  return Object.fromEntries(types.map((type) => [type, total(type)]));
}
