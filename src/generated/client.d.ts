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
interface Asset {
  symbol: "BLURT" | "VESTS";
  decimals: number;
  /** An amount as a node prints it. The store holds 24 digits before the point. */
  pattern: RegExp;
}
/** What an account holds, under the node's own names where it has one. Stored data relies on the order. */
declare const BALANCES: {
  readonly balance: Asset;
  readonly savings_balance: Asset;
  readonly reward_blurt_balance: Asset;
  readonly pending_savings_balance: Asset;
  readonly escrow_balance: Asset;
  readonly vesting_shares: Asset;
  readonly reward_vesting_balance: Asset;
  readonly delegated_vesting_shares: Asset;
  readonly received_vesting_shares: Asset;
};
type Field = keyof typeof BALANCES;
/** What accounts can be ranked by. */
declare const RANKINGS: readonly ["owned", "balance", "savings_balance", "vesting_shares", "delegated_vesting_shares", "received_vesting_shares"];
type Ranking = (typeof RANKINGS)[number];
type Direction = "in" | "out";
/** The kinds of entry that no wallet operation is named for. Their ids follow those of the operations. */
declare const OWN_KIND_IDS: {
  opening: number;
  transaction_fee: number;
  account_creation_fee: number;
  proposal_fee: number;
  escrow_fee: number;
  escrow_refund: number;
  producer_reward: number;
  treasury_funding: number;
  burn: number;
  unexplained: number;
};
type EntryKind = OpType | keyof typeof OWN_KIND_IDS;
/** New funds for the account, as opposed to what another account sent it. */
declare const INCOME_KINDS: readonly ["author_reward", "curation_reward", "comment_benefactor_reward", "producer_reward", "treasury_funding", "proposal_pay", "interest"];
type Basis = "exact" | "estimated";
interface Movement {
  effect: "opening" | "earned" | "fee" | "moved_in" | "moved_out" | "moved_within" | "announced";
  blurt: Moved;
  vests: Moved;
  /** The change in what is owned, in BLURT, with VESTS at the entry's rate. */
  value: bigint;
}
interface Moved {
  net: bigint;
  /** Also what only went from one of the account's balances to another. */
  moved: bigint;
}
/** As a caller sent it. Null means absent. */
interface OwnerRequest {
  account?: string | null;
  accounts?: readonly string[] | null;
  timezone?: string | null;
  currency?: string | null;
}
/** A request's fields as a caller sent them. Null means absent. */
interface LedgerRequest extends OwnerRequest {
  block?: number | null;
  at?: string | null;
  from?: string | null;
  to?: string | null;
  limit?: number | null;
  cursor?: string | null;
  kinds?: readonly string[] | null;
  counterparty?: string | null;
  interval?: string | null;
  trx_id?: string | null;
  by?: string | null;
}
/** Decimals without a symbol: BLURT with 3 places, and VESTS with 6. */
type Amounts = Record<Field, string>;
interface Answer {
  /** Several are in the order of their names, with commas between. */
  account: string;
  indexer: Covered;
}
interface OwnerAnswer extends Answer {
  /** Both only if they were asked for. */
  timezone?: string;
  currency?: string;
}
/** Only with a `currency`. Both are null for a day without a price. */
interface Valued {
  /** Of one BLURT. */
  price?: string | null;
  /** With 8 places. */
  fiat_value?: string | null;
}
/** `fiat_value` is of all that is owned. */
interface Holdings extends Valued {
  account: string;
  balances: Amounts;
  basis: Basis;
  /** Of several accounts, the oldest. */
  checked_block: number | null;
  /** Of several accounts, whether all do. */
  exists: boolean;
}
interface AccountBalances extends OwnerAnswer, Holdings {
  block_num: number;
  timestamp: string;
  /** BLURT for one VESTS, with 12 places. */
  vesting_rate: string;
  /** Only if `accounts` was given. */
  accounts?: Holdings[];
}
/** `fiat_value` is of the change in what is owned. */
interface LedgerEntry extends Valued {
  /** No other entry has it, and no rebuild changes it. */
  id: string;
  account: string;
  /** 0 for the opening. */
  block_num: number;
  /** Of the event that it was booked from, if from one. */
  block_seq: number | null;
  /** The block's own time. */
  timestamp: string;
  kind: EntryKind;
  /** A payment between two of the `accounts` is `moved_within`. */
  effect: Movement["effect"];
  counterparty: string | null;
  trx_id: string | null;
  memo: string | null;
  changes: Partial<Amounts>;
  /** After it. Of several accounts, their sum. */
  balances: Amounts;
  vesting_rate: string;
  basis: Basis;
  /** Only an `unexplained` entry has it: the block after which its cause lies. */
  since_block?: number;
}
interface LedgerPage extends OwnerAnswer {
  items: LedgerEntry[];
  next_cursor: string | null;
}
interface Income {
  amount: string;
  vesting_amount: string;
  /** In BLURT: `amount`, plus the VESTS at each entry's own rate. */
  value: string;
  /** Each entry at the price of its UTC day. Null if one has none. */
  fiat_value?: string | null;
}
/** `fiat_value` is of all that is owned at its end, at the price of its last day. */
interface BalancePoint extends Valued {
  /** The start of the day, week or month. */
  start: string;
  /** At its end, or at the end of the period if that is earlier. */
  balances: Amounts;
  vesting_rate: string;
  /** Only the kinds that it has. */
  income: Partial<Record<(typeof INCOME_KINDS)[number], Income>>;
  /** In BLURT. */
  fees: string;
  fees_fiat_value?: string | null;
  basis: Basis;
}
interface BalanceSeries extends OwnerAnswer {
  from?: string;
  to?: string;
  interval: string;
  series: BalancePoint[];
  /** Only with a `currency`: the dates for which a figure lacks its price. */
  days_without_price?: string[];
}
interface TopAccounts {
  by: Ranking;
  block_num: number;
  timestamp: string;
  vesting_rate: string;
  /** Largest first. `owned` is in BLURT, with VESTS at `vesting_rate`. */
  items: {
    account: string;
    owned: string;
    balances: Amounts;
    basis: Basis;
  }[];
  next_cursor: string | null;
  indexer: Covered;
}
interface Currencies {
  /** `made_up` is true for the demo's prices. */
  items: {
    currency: string;
    first_day: string;
    last_day: string;
    made_up: boolean;
  }[];
}
interface Delegation {
  delegator: string;
  delegatee: string;
  vesting_shares: string;
}
interface AccountPositions extends Answer {
  block_num: number;
  delegations_out: Delegation[];
  delegations_in: Delegation[];
  expiring_delegations: {
    vesting_shares: string;
    expiration: string;
  }[];
  savings_withdrawals: {
    request_id: number;
    to: string;
    amount: string;
    memo: string;
    complete: string;
  }[];
  escrows: {
    escrow_id: number;
    to: string;
    agent: string;
    blurt_balance: string;
    pending_fee: string;
    ratification_deadline: string;
    escrow_expiration: string;
    to_approved: boolean;
    agent_approved: boolean;
    disputed: boolean;
  }[];
  /** `percent` is in hundredths of a percent, as the node has it. */
  withdraw_routes: {
    to_account: string;
    percent: number;
    auto_vest: boolean;
  }[];
  power_down: {
    weekly_amount: string;
    next_date: string;
    remaining: string;
  } | null;
  /** For the rest of the lists that were longer than the limit. */
  next_cursor: string | null;
}
/**
 * What an event did to all that its account owns: balance, savings, Blurt Power, unclaimed rewards and escrow.
 * Only the first four change that, and of the events that tell of the same funds, only one has such an effect.
 */
type Effect = "earned" | "moved_in" | "moved_out" | "routed_out" | "moved_within" | "announced";
/** Something that an operator sent is not what the trusted keys have signed. */
export declare class ProofError extends Error {
  readonly name = "ProofError";
}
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
interface BookRoots {
  rulesVersion: number;
  /** Null for a ledger without the genesis file. */
  genesisDigest: string | null;
  genesisRoot: string;
  factsRoot: string;
  /** Of the accounts whose balances are not those of the genesis. */
  balancesRoot: string;
  /** The first block whose rules were not all known, or null while they are. */
  estimatedFrom: number | null;
}
interface Books extends Checkpoint, BookRoots {}
interface IdentifiedEvent extends WalletEvent {
  /** Unique, and the same from both sources, with any filter and page size. */
  id: string;
}
/** Why there is no answer. "unavailable" is anything that the others do not name. */
type FailureReason = "malformed" | "incomplete" | "rate-limited" | "busy" | "over-limit" | "unknown-method" | "no-stream" | "disconnected" | "unavailable";
/** `code` is a JSON-RPC error code. -32602 means that the request was malformed; others, that no source could answer. */
export declare class WalletHistoryError extends Error {
  readonly name = "WalletHistoryError";
  readonly code: number;
  readonly reason: FailureReason;
  /** The longest period that the indexer serves, if it refused a longer one. */
  readonly maxDays: number | undefined;
  constructor(code: number, message: string, options?: ErrorOptions & {
    reason?: FailureReason;
    maxDays?: number;
  });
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
interface Agreement<Statement extends Checkpoint = Checkpoint> {
  checkpoint: Statement;
  /** The trusted keys that signed it. */
  signers: string[];
  /** Older than two segments: the operators have stopped, or are holding newer history back. */
  stale: boolean;
  /** Operators that did not count, and why. */
  notes: string[];
}
/** VESTS as Blurt Power, rounded as the ledger does. `vestingRate` is an answer's `vesting_rate`. */
export declare function toBlurtPower(vests: string, vestingRate: string): string;
declare const INTERVALS: readonly ["day", "week", "month"];
type Interval = (typeof INTERVALS)[number];
/** With every list whole. */
type WholePositions = Omit<AccountPositions, "next_cursor">;
type PositionList = Exclude<keyof WholePositions, "account" | "indexer" | "block_num" | "power_down">;
type LedgerOnly = "pending_savings_balance" | "escrow_balance";
/** What both sources can say of an account now. */
interface CurrentBalances {
  account: string;
  /** From a node, its head just before the balances were read, which is still reversible. */
  block_num: number;
  timestamp: string;
  balances: Omit<Amounts, LedgerOnly> & Partial<Pick<Amounts, LedgerOnly>>;
  vesting_rate: string;
}
/** A list that the source cannot give is absent, and named in `unknown`. An empty list means that there are none. */
interface CurrentPositions extends Pick<WholePositions, "account" | "block_num" | "power_down">, Partial<Pick<WholePositions, PositionList>> {
  unknown: PositionList[];
}
interface Filters {
  direction?: Direction;
  memo?: string;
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
/** A request after checking. */
interface Query extends Selection {
  account: string;
  period: Period;
}
/** Which of an account's events are wanted. */
interface Selection extends Filters {
  types: readonly OpType[];
  counterparty?: string;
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
  items: IdentifiedEvent[];
  next: Bookmark | undefined;
}
interface Answered {
  source: "indexer" | "node";
  /** Why the indexer did not answer, if there is one. */
  fallback_reason?: string;
}
type SourcedEvent = IdentifiedEvent & Pick<Answered, "source">;
type SourceStatus = Pick<Status, "indexed_block" | "indexed_time" | "lag_seconds"> & Partial<Status>;
/** Each method fails, unless it can answer exactly. */
interface Source {
  page(query: Query, bookmark: Bookmark | undefined, limit: number): Promise<Slice>;
  totals(query: Query): Promise<Omit<RewardTotals, "indexer"> & Reach>;
  series(query: Query, interval: Interval): Promise<Omit<RewardSeries, "indexer"> & Reach>;
  status(): Promise<SourceStatus>;
  balances(account: string): Promise<CurrentBalances>;
  positions(account: string): Promise<CurrentPositions>;
}
interface FilterParams {
  direction?: Direction | null;
  /** The whole memo, exactly. */
  memo?: string | null;
}
type Params = Omit<HistoryRequest, "op_types" | "interval"> & FilterParams & {
  account: string;
  op_types?: readonly OpType[] | null;
  interval?: Interval | null;
};
type SubscriptionParams = Pick<Params, "op_types" | "counterparty" | "direction" | "memo"> & OneOrSeveral;
declare const TIME_FIELDS: readonly ["from", "to", "at"];
type Dated<Fields> = { [Name in keyof Fields]: Name extends (typeof TIME_FIELDS)[number] ? Fields[Name] | Date : Fields[Name]; };
/** A wrong literal does not compile. Text that is only known at run time, such as a form's, is checked then. */
type WithInterval<Fields, Text> = (Fields extends unknown ? Omit<Dated<Fields>, "interval"> : never) & {
  interval?: (string extends Text ? Text : Interval) | null;
};
type OneOrSeveral = {
  account: string;
  accounts?: never;
} | {
  accounts: readonly string[];
  account?: never;
};
type LedgerFields<Field extends keyof LedgerRequest> = Pick<LedgerRequest, Field | "timezone" | "currency"> & OneOrSeveral;
type LedgerParams = LedgerFields<"from" | "to" | "limit" | "cursor" | "counterparty" | "trx_id"> & FilterParams & {
  kinds?: readonly EntryKind[] | null;
};
interface SubscriptionOptions {
  /** Where to go on from: the id of the last event that was handled, a block that `onProgress` was given, or a stream's `block-seq`. */
  after?: string | number | null;
  /** Where to start when there is no `after`. By default, the next block that becomes irreversible. */
  fromBlock?: number;
  /** Ends the subscription. */
  signal?: AbortSignal;
  /** Called, and awaited, once every event up to the end of this block has been handled, also while there are none. */
  onProgress?: (block: number) => unknown;
  /** Told of each failure that will be tried again. */
  onError?: (error: WalletHistoryError) => void;
  /** The wait after a try that brought nothing, and between two polls of a node. One block by default. */
  retryMs?: number;
  /** A stream that sends nothing for so long is opened anew. 30 s by default. */
  silenceMs?: number;
}
interface ClientOptions extends Partial<Transport> {
  /** Where `wallet_history.*` is served. It may be the node's own URL, behind a gateway or not. */
  indexerUrl?: string;
  /** The node to fall back to. Without one, the indexer answers however far behind it is. */
  nodeUrl?: string;
  /** 180 by default: irreversibility alone takes about a minute. */
  maxLagSeconds?: number;
}
interface HistoryPage extends Reach, Answered {
  account: string;
  items: IdentifiedEvent[];
  /** Good for either source. */
  next_cursor: string | null;
}
/** Wallet history from an indexer when it is there, fresh and complete enough, and otherwise from a node. */
export declare class WalletHistoryClient {
  private readonly indexer;
  private readonly node;
  private readonly stream;
  private readonly callIndexer;
  private readonly periods;
  constructor({ indexerUrl, nodeUrl, maxLagSeconds, ...network }: ClientOptions);
  getWalletHistory(params: Dated<Params>): Promise<HistoryPage>;
  getAuthorRewards(params: Dated<Params>): Promise<HistoryPage>;
  getCurationRewards(params: Dated<Params>): Promise<HistoryPage>;
  getRewardTotals(params: Dated<Params>): Promise<Awaited<ReturnType<Source["totals"]>> & Answered>;
  getRewardSeries<Text extends string = Interval>(params: WithInterval<Params, Text>): Promise<Awaited<ReturnType<Source["series"]>> & Answered>;
  getStatus(): Promise<SourceStatus & Answered>;
  /** Every matching event, newest first. The source may change from one page to the next. */
  history(params: Dated<Params>): AsyncGenerator<SourcedEvent>;
  /** Each new irreversible event of one account or of up to 1,000, once and oldest first, through any outage. */
  subscribe(params: SubscriptionParams, options?: SubscriptionOptions): AsyncGenerator<SourcedEvent>;
  /** The newest balances, from the node when the ledger is missing or behind. */
  getCurrentBalances({ account }: {
    account: string;
  }): Promise<CurrentBalances & Answered>;
  /** What is under way now. When the ledger is missing or behind, the node gives what it can, and `unknown` names the rest. */
  getCurrentPositions({ account }: {
    account: string;
  }): Promise<CurrentPositions & Answered>;
  /** After a block, before a time, or else the newest that the ledger has, however old that is. */
  getBalances(params: Dated<LedgerFields<"block" | "at">>): Promise<AccountBalances & Answered>;
  getLedger(params: Dated<LedgerParams>): Promise<LedgerPage & Answered>;
  getBalanceSeries<Text extends string = Interval>(params: WithInterval<LedgerFields<"from" | "to">, Text>): Promise<BalanceSeries & Answered>;
  getPositions(params: {
    account: string;
  }): Promise<WholePositions & Answered>;
  getTopAccounts(params?: Pick<LedgerRequest, "limit" | "cursor"> & {
    by?: Ranking | null;
  }): Promise<TopAccounts & Answered>;
  /** Those for which the indexer has prices. */
  getCurrencies(): Promise<Currencies & Answered>;
  /** Every matching entry, newest first. */
  ledger(params: Dated<LedgerParams>): AsyncGenerator<LedgerEntry>;
  /** Whether an event moved funds, earned them or only announced something. Only a savings withdrawal to another costs requests. */
  effectOf(event: WalletEvent): Promise<Effect>;
  private findEnding;
  /** `question` makes the answer from one or more requests. Each has the caller's parameters, with some replaced. */
  private askLedger;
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
  provedPages(): AsyncGenerator<IdentifiedEvent[]>;
  /**
   * All events, newest first, or those older than the one whose id is `cursor`. Those after the checkpoint are only an
   * operator's word.
   */
  events(options?: {
    cursor?: string | null;
  }): AsyncGenerator<IdentifiedEvent & {
    verified: boolean;
  }>;
}
interface VerifiedBalances extends Agreement<Books> {
  account: string;
  /** After the checkpoint's block, by the rules alone. */
  balances: Amounts;
  /** `estimated` where some rule or the genesis file was not known, so that the chain's figures may differ. */
  basis: Basis;
  /** What one operator adds to them from its checks against a node. Nothing proves it. Null if none says. */
  unproved_adjustments: Partial<Amounts> | null;
}
/** Checks what operators say against checkpoints signed by keys that the caller trusts. A lie throws a ProofError, an outage a WalletHistoryError. */
export declare class HistoryVerifier {
  /** Keep it, and pass it in the next time. */
  lastSeen: Checkpoint | undefined;
  private operators;
  private readonly trust;
  constructor(options: VerifierOptions);
  checkpoint(): Promise<Agreement>;
  /** The booked balances at the newest checkpoint that has signed books. An account that the chain lacks holds nothing. */
  balances(name: string): Promise<VerifiedBalances>;
  private remember;
  account(name: string): Promise<VerifiedAccount>;
  /** Each page must hash up to what the one after it started from, and the chain must run back to its start. */
  private provedPages;
  /** Nothing proves these, so they are only kept in order and within blocks that can exist by now. */
  private eventsAfter;
  private requireExtension;
  /** The first answer that checks out; anyone may supply it, and one who fails is asked last from then on. If none does, a false one is reported before an outage. */
  private fromAny;
}
export type { AccountBalances, WholePositions as AccountPositions, Agreement, Amounts, Answered, BalancePoint, BalanceSeries, Basis, Books, Checkpoint, ClientOptions, Currencies, CurrentBalances, CurrentPositions, Effect, FailureReason, HistoryPage, Holdings, IdentifiedEvent, LedgerEntry, LedgerPage, LedgerParams, OpType, Params, Ranking, Role, SeriesPoint, SourcedEvent, SubscriptionOptions, SubscriptionParams, TopAccounts, Totals, VerifiedAccount, VerifiedBalances, VerifierOptions, WalletEvent };