declare const ROLES: readonly ["sender", "receiver", "delegator", "delegatee", "author", "curator", "owner", "beneficiary"];
type Role = (typeof ROLES)[number];
type Party = readonly [field: string, role: Role];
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
type OpType = keyof typeof RULES;
export declare const OP_TYPES: readonly OpType[];
/** One operation's effect on one account, in the shape that wallets receive. */
interface WalletEvent {
  account: string;
  role: Role;
  op_type: OpType;
  block_num: number;
  block_seq: number;
  trx_id: string | null;
  op_in_trx: number;
  virtual_op: number;
  timestamp: string;
  amount: string | null;
  symbol: "BLURT" | null;
  vesting_amount: string | null;
  vesting_symbol: "VESTS" | null;
  counterparty: string | null;
  memo: string | null;
  author: string | null;
  permlink: string | null;
  request_id: number | null;
}
/** Unix seconds: `from` is included and `to` is not. An open end is infinite. */
interface Period {
  from: number;
  to: number;
}
/** The gap-free blocks over which an answer is exact. */
interface Covered {
  first_block: number;
  indexed_block: number;
}
interface VestingTotal {
  vesting_amount: string;
  vesting_symbol: "VESTS";
  count: number;
}
interface RewardTotal extends VestingTotal {
  amount: string;
  symbol: "BLURT";
}
interface AuthorTotal extends RewardTotal {
  /** The part of `amount` that the chain reported under hardfork 6 and never paid. Null where that is not known. */
  uncredited_amount: string | null;
}
interface Totals {
  author_reward: AuthorTotal;
  curation_reward: VestingTotal;
  comment_benefactor_reward: RewardTotal;
  claim_reward_balance: RewardTotal;
}
interface RewardTotals {
  account: string;
  from?: string;
  to?: string;
  totals: Totals;
  indexer: Covered;
}
interface SeriesPoint {
  /** The start of the day, week or month. */
  start: string;
  totals: Totals;
}
interface RewardSeries extends Omit<RewardTotals, "totals"> {
  interval: string;
  series: SeriesPoint[];
}
interface Status extends Covered {
  first_time: string;
  indexed_time: string;
  complete: boolean;
  head_block?: number;
  lag_blocks?: number;
  lag_seconds: number;
  /** The last block that the ledger has booked, or 0. */
  ledger_block: number;
}
/**
 * What an event did to all that its account owns: balance, savings, Blurt Power, unclaimed rewards and escrow.
 * Only the first four change that, and of the events that tell of the same funds, only one has such an effect.
 */
type Effect = "earned" | "moved_in" | "moved_out" | "routed_out" | "moved_within" | "announced";
/** What an event brought in or took out; null where it did not. */
interface Change {
  blurt_in: string | null;
  blurt_out: string | null;
  vests_in: string | null;
  vests_out: string | null;
}
/** `routed` goes with "routed_out". */
export declare function changeOf(event: WalletEvent, effect: Effect, routed?: string | null): Change;
/** What honest operators agree on. */
interface Checkpoint {
  formatVersion: number;
  chainId: string;
  segmentBlocks: number;
  height: number;
  time: string;
  segmentsRoot: string;
  accountsRoot: string;
}
/** Something that an operator sent is not what the trusted keys have signed. */
export declare class ProofError extends Error {
  readonly name = "ProofError";
}
/** `code` is a JSON-RPC error code. -32602 means that the request was malformed; others, that no source could answer. */
export declare class WalletHistoryError extends Error {
  readonly name = "WalletHistoryError";
  readonly code: number;
  constructor(code: number, message: string, options?: ErrorOptions);
}
interface Transport {
  timeoutMs: number;
  fetch: (url: string, init: RequestInit) => Promise<Response>;
}
interface Trust {
  /** Ed25519 public keys in hex, as a checkpoint's `publicKey` gives them. */
  trustedKeys: readonly string[];
  /** How many of them must have signed the same checkpoint. 1 by default. */
  threshold?: number;
  /** Without it, whichever chain the trusted keys have signed. */
  chainId?: string;
}
interface Agreement {
  checkpoint: Checkpoint;
  /** The trusted keys that signed it. */
  signers: string[];
  /** Older than two segments: the operators have stopped, or are holding newer history back. */
  stale: boolean;
  /** Operators that did not count, and why. */
  notes: string[];
}
/** A request's fields as a caller sent them. Null means absent. */
interface HistoryRequest {
  account?: string | null;
  from?: string | null;
  to?: string | null;
  limit?: number | null;
  cursor?: string | null;
  op_types?: readonly string[] | null;
  counterparty?: string | null;
  interval?: string | null;
}
declare const INTERVALS: readonly ["day", "week", "month"];
type Interval = (typeof INTERVALS)[number];
/** A request after checking. */
interface Query {
  account: string;
  period: Period;
  types: readonly OpType[];
  counterparty: string | undefined;
}
/** A point in a history that both sources understand. They number events differently, but agree on their order within a block. */
interface Bookmark {
  block: number;
  /** How many of the block's matching events have been given out. */
  skip: number;
  /** The node's history entry to go on from. It only saves a search. */
  entry?: number;
}
/** The blocks that an answer is exact for. A node cannot say where its history starts. */
interface Reach {
  indexer: {
    first_block?: number;
    indexed_block: number;
  };
}
interface Slice extends Reach {
  items: WalletEvent[];
  next: Bookmark | undefined;
}
type SourceStatus = Pick<Status, "indexed_block" | "indexed_time" | "lag_seconds"> & Partial<Status>;
/** Each method fails, unless it can answer exactly. */
interface Source {
  page(query: Query, bookmark: Bookmark | undefined, limit: number): Promise<Slice>;
  totals(query: Query): Promise<Omit<RewardTotals, "indexer"> & Reach>;
  series(query: Query, interval: Interval): Promise<Omit<RewardSeries, "indexer"> & Reach>;
  status(): Promise<SourceStatus>;
}
interface ClientOptions extends Partial<Transport> {
  /** Where `wallet_history.*` is served. It may be the node's own URL, behind a gateway or not. */
  indexerUrl?: string;
  /** The node to fall back to. Without one, the indexer answers however far behind it is. */
  nodeUrl?: string;
  /** 180 by default: irreversibility alone takes about a minute. */
  maxLagSeconds?: number;
}
type Params = HistoryRequest & {
  account: string;
};
interface Answered {
  source: "indexer" | "node";
  /** Why the indexer did not answer, if there is one. */
  fallback_reason?: string;
}
interface HistoryPage extends Reach, Answered {
  account: string;
  items: WalletEvent[];
  /** Good for either source. */
  next_cursor: string | null;
}
/** Wallet history from an indexer when it is there, fresh and complete enough, and otherwise from a node. */
export declare class WalletHistoryClient {
  private readonly indexer;
  private readonly node;
  constructor({ indexerUrl, nodeUrl, maxLagSeconds, ...network }: ClientOptions);
  getWalletHistory(params: Params): Promise<HistoryPage>;
  getAuthorRewards(params: Params): Promise<HistoryPage>;
  getCurationRewards(params: Params): Promise<HistoryPage>;
  getRewardTotals(params: Params): Promise<Awaited<ReturnType<Source["totals"]>> & Answered>;
  getRewardSeries(params: Params): Promise<Awaited<ReturnType<Source["series"]>> & Answered>;
  getStatus(): Promise<SourceStatus & Answered>;
  /** Every matching event, newest first. The source may change from one page to the next. */
  history(params: Params): AsyncGenerator<WalletEvent & Pick<Answered, "source">>;
  /** Whether an event moved funds, earned them or only announced something. Only a savings withdrawal to another costs requests. */
  effectOf(event: WalletEvent): Promise<Effect>;
  private findEnding;
  private ask;
}
interface VerifierOptions extends Trust, Partial<Transport> {
  /** One for each operator. */
  urls: readonly string[];
  /** A checkpoint from an earlier run. One that does not extend it is refused. */
  lastSeen?: Checkpoint;
}
/** Sealed history is no longer what it was at a checkpoint seen before: repaired, or rewritten. */
export declare class HistoryChangedError extends ProofError {}
interface VerifiedAccount extends Agreement {
  account: string;
  /** Up to the checkpoint, as `totals` is. */
  event_count: number;
  totals: Totals;
  /** The events up to the checkpoint, newest first. A page is checked before it is given. */
  provedPages(): AsyncGenerator<WalletEvent[]>;
  /** All events, newest first. Those after the checkpoint are only an operator's word. */
  events(): AsyncGenerator<WalletEvent & {
    verified: boolean;
  }>;
}
/** Checks what operators say against checkpoints signed by keys that the caller trusts. A lie throws a ProofError. */
export declare class HistoryVerifier {
  /** Keep it, and pass it in the next time. */
  lastSeen: Checkpoint | undefined;
  private operators;
  private readonly trust;
  constructor(options: VerifierOptions);
  checkpoint(): Promise<Agreement>;
  account(name: string): Promise<VerifiedAccount>;
  /** Each page must hash up to what the one after it started from, and the chain must run back to its start. */
  private provedPages;
  /** Nothing proves these, so they are only kept in order and within blocks that can exist by now. */
  private eventsAfter;
  private requireExtension;
  /** The first answer that checks out; anyone may supply it, and one who fails is asked last from then on. If none does, a false one is reported before an outage. */
  private fromAny;
}
export type { Agreement, Answered, Checkpoint, ClientOptions, Effect, HistoryPage, OpType, Params, Role, SeriesPoint, Totals, VerifiedAccount, VerifierOptions, WalletEvent };