export const ROLES = [
    "sender",
    "receiver",
    "delegator",
    "delegatee",
    "author",
    "curator",
    "owner",
    "beneficiary",
];
const SENDER = ["from", "sender"];
const RECEIVER = ["to", "receiver"];
const OWNER = ["account", "owner"];
const TRANSFER = { parties: [SENDER, RECEIVER], amount: "amount", memo: "memo" };
const POST_PAYOUT = { amount: "blurt_payout", vesting: "vesting_payout", post: ["author", "permlink"] };
const POWER_DOWN_FILL = { parties: [["to_account", "receiver"]], counterparty: "from_account" };
const RULES = {
    transfer: { id: 1, ...TRANSFER },
    transfer_to_savings: { id: 2, ...TRANSFER },
    transfer_from_savings: { id: 3, ...TRANSFER, requestId: "request_id" },
    cancel_transfer_from_savings: { id: 4, parties: [SENDER], requestId: "request_id" },
    fill_transfer_from_savings: {
        id: 5,
        ...TRANSFER,
        parties: [RECEIVER],
        counterparty: "from",
        requestId: "request_id",
    },
    transfer_to_vesting: {
        id: 6,
        parties: [SENDER, RECEIVER],
        amount: "amount",
        variant: { when: (body) => body.to === "", parties: [SENDER, ["from", "receiver"]], amount: "amount" },
    },
    withdraw_vesting: { id: 7, parties: [OWNER], vesting: "vesting_shares" },
    fill_vesting_withdraw: {
        id: 8,
        ...POWER_DOWN_FILL,
        amount: "deposited",
        vesting: "withdrawn",
        // A route with auto_vest deposits VESTS, not BLURT.
        variant: { when: (body) => String(body.deposited).endsWith(" VESTS"), ...POWER_DOWN_FILL, vesting: "deposited" },
    },
    delegate_vesting_shares: {
        id: 9,
        parties: [
            ["delegator", "delegator"],
            ["delegatee", "delegatee"],
        ],
        vesting: "vesting_shares",
    },
    return_vesting_delegation: { id: 10, parties: [OWNER], vesting: "vesting_shares" },
    claim_reward_balance: { id: 11, parties: [OWNER], amount: "reward_blurt", vesting: "reward_vests" },
    interest: { id: 12, parties: [["owner", "owner"]], amount: "interest" },
    author_reward: { id: 13, parties: [["author", "author"]], ...POST_PAYOUT },
    curation_reward: {
        id: 14,
        parties: [["curator", "curator"]],
        vesting: "reward",
        post: ["comment_author", "comment_permlink"],
    },
    comment_benefactor_reward: { id: 15, parties: [["benefactor", "beneficiary"]], ...POST_PAYOUT },
    escrow_transfer: { id: 16, onRequest: true, parties: [SENDER, RECEIVER], amount: "blurt_amount" },
    escrow_approve: { id: 17, onRequest: true, parties: [SENDER, RECEIVER] },
    escrow_dispute: { id: 18, onRequest: true, parties: [SENDER, RECEIVER] },
    escrow_release: { id: 19, onRequest: true, parties: [SENDER, ["receiver", "receiver"]], amount: "blurt_amount" },
    proposal_pay: { id: 20, onRequest: true, parties: [["receiver", "receiver"]], amount: "payment" },
};
export const OPERATIONS = RULES;
export const OP_TYPES = Object.keys(RULES);
export const DEFAULT_OP_TYPES = OP_TYPES.filter((type) => !OPERATIONS[type].onRequest);
/** The types that have totals. */
export const REWARD_TYPES = [
    "author_reward",
    "curation_reward",
    "comment_benefactor_reward",
    "claim_reward_balance",
];
const OP_TYPE_NAMES = new Set(OP_TYPES);
const REWARD_TYPE_NAMES = new Set(REWARD_TYPES);
export function isOpType(name) {
    return OP_TYPE_NAMES.has(name);
}
export function isRewardType(name) {
    return REWARD_TYPE_NAMES.has(name);
}
