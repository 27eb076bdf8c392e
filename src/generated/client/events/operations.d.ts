export declare const ROLES: readonly ["sender", "receiver", "delegator", "delegatee", "author", "curator", "owner", "beneficiary"];
export type Role = (typeof ROLES)[number];
type Party = readonly [field: string, role: Role];
/** Which field of an operation fills each field of its events. */
export interface Layout {
    /** One event for each. Of two parties, each is the other's counterparty. */
    parties: readonly [Party] | readonly [Party, Party];
    amount?: string;
    vesting?: string;
    counterparty?: string;
    memo?: string;
    post?: readonly [author: string, permlink: string];
    requestId?: string;
}
export interface OperationRule extends Layout {
    /** The number under which the type is stored. It never changes, and `kindId` refuses one above 31. */
    id: number;
    /** Left out of a history unless `op_types` names it: older wallets do not know the type. */
    onRequest?: true;
    /** A second layout, for the operations that `when` picks out. */
    variant?: Layout & {
        when(body: Record<string, unknown>): boolean;
    };
}
declare const RULES: {
    readonly transfer: {
        readonly parties: readonly [Party, Party];
        readonly amount: "amount";
        readonly memo: "memo";
        readonly id: 1;
    };
    readonly transfer_to_savings: {
        readonly parties: readonly [Party, Party];
        readonly amount: "amount";
        readonly memo: "memo";
        readonly id: 2;
    };
    readonly transfer_from_savings: {
        readonly parties: readonly [Party, Party];
        readonly amount: "amount";
        readonly memo: "memo";
        readonly id: 3;
        readonly requestId: "request_id";
    };
    readonly cancel_transfer_from_savings: {
        readonly id: 4;
        readonly parties: readonly [Party];
        readonly requestId: "request_id";
    };
    readonly fill_transfer_from_savings: {
        readonly amount: "amount";
        readonly memo: "memo";
        readonly id: 5;
        readonly parties: readonly [Party];
        readonly counterparty: "from";
        readonly requestId: "request_id";
    };
    readonly transfer_to_vesting: {
        readonly id: 6;
        readonly parties: readonly [Party, Party];
        readonly amount: "amount";
        readonly variant: {
            readonly when: (body: Record<string, unknown>) => boolean;
            readonly parties: readonly [Party, readonly ["from", "receiver"]];
            readonly amount: "amount";
        };
    };
    readonly withdraw_vesting: {
        readonly id: 7;
        readonly parties: readonly [Party];
        readonly vesting: "vesting_shares";
    };
    readonly fill_vesting_withdraw: {
        readonly parties: readonly [readonly ["to_account", "receiver"]];
        readonly counterparty: "from_account";
        readonly id: 8;
        readonly amount: "deposited";
        readonly vesting: "withdrawn";
        readonly variant: {
            readonly parties: readonly [readonly ["to_account", "receiver"]];
            readonly counterparty: "from_account";
            readonly when: (body: Record<string, unknown>) => boolean;
            readonly vesting: "deposited";
        };
    };
    readonly delegate_vesting_shares: {
        readonly id: 9;
        readonly parties: readonly [readonly ["delegator", "delegator"], readonly ["delegatee", "delegatee"]];
        readonly vesting: "vesting_shares";
    };
    readonly return_vesting_delegation: {
        readonly id: 10;
        readonly parties: readonly [Party];
        readonly vesting: "vesting_shares";
    };
    readonly claim_reward_balance: {
        readonly id: 11;
        readonly parties: readonly [Party];
        readonly amount: "reward_blurt";
        readonly vesting: "reward_vests";
    };
    readonly interest: {
        readonly id: 12;
        readonly parties: readonly [readonly ["owner", "owner"]];
        readonly amount: "interest";
    };
    readonly author_reward: {
        readonly amount: "blurt_payout";
        readonly vesting: "vesting_payout";
        readonly post: readonly ["author", "permlink"];
        readonly id: 13;
        readonly parties: readonly [readonly ["author", "author"]];
    };
    readonly curation_reward: {
        readonly id: 14;
        readonly parties: readonly [readonly ["curator", "curator"]];
        readonly vesting: "reward";
        readonly post: readonly ["comment_author", "comment_permlink"];
    };
    readonly comment_benefactor_reward: {
        readonly amount: "blurt_payout";
        readonly vesting: "vesting_payout";
        readonly post: readonly ["author", "permlink"];
        readonly id: 15;
        readonly parties: readonly [readonly ["benefactor", "beneficiary"]];
    };
    readonly escrow_transfer: {
        readonly id: 16;
        readonly onRequest: true;
        readonly parties: readonly [Party, Party];
        readonly amount: "blurt_amount";
    };
    readonly escrow_approve: {
        readonly id: 17;
        readonly onRequest: true;
        readonly parties: readonly [Party, Party];
    };
    readonly escrow_dispute: {
        readonly id: 18;
        readonly onRequest: true;
        readonly parties: readonly [Party, Party];
    };
    readonly escrow_release: {
        readonly id: 19;
        readonly onRequest: true;
        readonly parties: readonly [Party, readonly ["receiver", "receiver"]];
        readonly amount: "blurt_amount";
    };
    readonly proposal_pay: {
        readonly id: 20;
        readonly onRequest: true;
        readonly parties: readonly [readonly ["receiver", "receiver"]];
        readonly amount: "payment";
    };
};
export type OpType = keyof typeof RULES;
export declare const OPERATIONS: Readonly<Record<OpType, OperationRule>>;
export declare const OP_TYPES: readonly OpType[];
export declare const DEFAULT_OP_TYPES: readonly OpType[];
/** The types that have totals. */
export declare const REWARD_TYPES: readonly ["author_reward", "curation_reward", "comment_benefactor_reward", "claim_reward_balance"];
export type RewardType = (typeof REWARD_TYPES)[number];
export declare function isOpType(name: string): name is OpType;
export declare function isRewardType(name: string): name is RewardType;
export {};
