import type { WalletEvent } from "../events/event.js";
import { type Hash } from "./hash.js";
/** All that is proved of an event. Left out is what differs between honest nodes. */
export declare function provedFields(event: WalletEvent): (string | number | null)[];
/** Canonical JSON (RFC 8785), which for a list of strings, integers and nulls is what JavaScript writes. */
export declare function encodeEvent(event: WalletEvent): string;
/** For an event from outside. JSON writes an infinite number as null, so a forgery could otherwise have a true event's encoding. */
export declare function requirePlainFields<Event extends WalletEvent>(event: Event): Event;
export declare function extendChain(head: string, encodedEvent: string, hash: Hash): string;
/** `times` has each block's time in Unix seconds. */
export declare function segmentDigest(firstBlock: number, times: readonly number[], encodedEvents: readonly string[], hash: Hash): string;
/** What a segment's digest has on either side of its events. */
export declare function segmentFrame(firstBlock: number, times: readonly number[]): [before: string, after: string];
