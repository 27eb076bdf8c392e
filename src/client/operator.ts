import type { WalletEvent } from "../events/event.ts";
import type { AccountProof } from "../proofs/account-tree.ts";
import type { BalancePath, SignedBooks } from "../proofs/books.ts";
import type { SignedCheckpoint } from "../proofs/checkpoint.ts";
import { requirePlainFields } from "../proofs/encoding.ts";
import { ProofError, requireHash, unpackPath } from "../proofs/hash.ts";
import { WalletHistoryError } from "./errors.ts";
import { fetchJson, type Transport } from "./rpc.ts";

const REWARD_FIGURES = 12;

/** protoJSON, of which nothing is believed until it has been hashed. */
export type Json = Record<string, unknown>;

/** One operator's v2 API. An error's `code` is the HTTP status where there was one. */
export class Operator {
  /** Without whatever key the URL may hold. */
  readonly name: string;
  private readonly base: string;
  private readonly transport: Transport;

  constructor(url: string, transport: Transport) {
    // The runtime's own error would quote the URL.
    if (!URL.canParse(url)) throw new TypeError("an operator's URL is not valid");
    this.name = new URL(url).origin;
    this.base = `${url.replace(/\/+$/, "").replace(/\/v2$/, "")}/v2/`;
    this.transport = transport;
  }

  /** Waits out the operator's limits. */
  async get<Reply = Json>(path: string, query: Record<string, string | number | undefined> = {}): Promise<Reply> {
    const given = Object.entries(query).flatMap(([name, value]) =>
      value === undefined ? [] : [[name, String(value)]],
    );
    const url = `${this.base}${path}?${new URLSearchParams(given)}`;
    return fetchJson<Reply>(this.transport, url, ["rate-limited", "busy"]).catch((error: WalletHistoryError) => {
      // A stranger's words end up in logs and terminals.
      const words = error.message.slice(0, 200).replace(/\p{C}/gu, " ");
      throw new WalletHistoryError(error.code, words, { reason: error.reason, cause: error.cause });
    });
  }

  /** The newest, unless a height is given. Its signature has not been checked. */
  async checkpoint(height?: number): Promise<SignedCheckpoint> {
    return toCheckpoint(await this.get("state-signature/block", { height }));
  }

  /** The same for the books. */
  async books(height?: number): Promise<SignedBooks> {
    return toBooks(await this.get("state-signature/books", { height }));
  }
}

export function toCheckpoint(json: Json): SignedCheckpoint {
  const { formatVersion, chainId, segmentBlocks, time, segmentsRoot, accountsRoot, publicKey, signature } = json;
  const height = Number(json.height);
  return {
    formatVersion,
    chainId,
    segmentBlocks,
    height,
    time,
    segmentsRoot,
    accountsRoot,
    publicKey,
    signature,
  } as SignedCheckpoint;
}

export function toBooks(json: Json): SignedBooks {
  const { rulesVersion, genesisDigest = null, genesisRoot, factsRoot, balancesRoot, estimatedFrom = null } = json;
  const roots = { rulesVersion, genesisDigest, genesisRoot, factsRoot, balancesRoot, estimatedFrom };
  // JSON writes an infinite number as null, so a forgery could otherwise have a true statement's signature.
  if ([genesisDigest, estimatedFrom].some((value) => typeof value === "number" && !Number.isFinite(value)))
    throw new ProofError("its books are malformed");
  return { ...toCheckpoint(json), ...roots } as SignedBooks;
}

export function toBalancePath(json: unknown): BalancePath | undefined {
  if (!json) return undefined;
  const { figures, path, other } = json as Json;
  if (figures !== undefined && typeof figures !== "string") throw new ProofError("an account's balances are malformed");
  return { ...toAccountProof({ path, other }), figures };
}

/** The symbols are not hashed, so they are derived, not taken. */
export function toEvent(json: Json): WalletEvent {
  return requirePlainFields({
    account: json.account,
    role: json.role,
    op_type: json.opType,
    block_num: json.blockNum,
    block_seq: json.blockSeq ?? 0,
    trx_id: json.trxId ?? null,
    op_in_trx: json.opInTrx ?? 0,
    virtual_op: Number(json.virtualOp ?? 0),
    timestamp: json.timestamp,
    amount: json.amount ?? null,
    symbol: json.amount == null ? null : "BLURT",
    vesting_amount: json.vestingAmount ?? null,
    vesting_symbol: json.vestingAmount == null ? null : "VESTS",
    counterparty: json.counterparty ?? null,
    memo: json.memo ?? null,
    author: json.author ?? null,
    permlink: json.permlink ?? null,
    request_id: json.requestId ?? null,
  } as WalletEvent);
}

export function toAccountProof(json: unknown): AccountProof {
  const { state, path, other } = (json ?? {}) as { state?: Json; path?: string; other?: Json };
  const { eventCount, head, rewards } = state ?? {};
  const figures = Array.isArray(rewards)
    ? rewards.filter((figure) => typeof figure === "string" && /^\d{1,60}$/.test(figure))
    : [];
  if (state && !(Number.isInteger(eventCount) && figures.length === REWARD_FIGURES))
    throw new ProofError("an account's state is malformed");
  return {
    state: state && { count: eventCount as number, head: requireHash(head), rewards: figures.map(BigInt) },
    path: unpackPath(path),
    other: other && { key: requireHash(other.key), stateHash: requireHash(other.stateHash) },
  };
}
