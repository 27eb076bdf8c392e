import type { WalletEvent } from "../events/event.js";
import type { AccountProof } from "../proofs/account-tree.js";
import type { SignedCheckpoint } from "../proofs/checkpoint.js";
import { type Transport } from "./rpc.js";
/** protoJSON, of which nothing is believed until it has been hashed. */
export type Json = Record<string, unknown>;
/** One operator's v2 API. An error's `code` is the HTTP status where there was one. */
export declare class Operator {
    /** Without whatever key the URL may hold. */
    readonly name: string;
    private readonly base;
    private readonly transport;
    constructor(url: string, transport: Transport);
    /** Waits out the operator's limits. */
    get<Reply = Json>(path: string, query?: Record<string, string | number | undefined>): Promise<Reply>;
    /** The newest, unless a height is given. Its signature has not been checked. */
    checkpoint(height?: number): Promise<SignedCheckpoint>;
}
/** The symbols are not hashed, so they are derived, not taken. */
export declare function toEvent(json: Json): WalletEvent;
export declare function toAccountProof(json: unknown): AccountProof;
