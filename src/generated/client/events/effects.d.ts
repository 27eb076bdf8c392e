import type { WalletEvent } from "./event.js";
/**
 * What an event did to all that its account owns: balance, savings, Blurt Power, unclaimed rewards and escrow.
 * Only the first four change that, and of the events that tell of the same funds, only one has such an effect.
 */
export type Effect = "earned" | "moved_in" | "moved_out" | "routed_out" | "moved_within" | "announced";
/** `filled` matters only where `dependsOnFill` says so. */
export declare function effectOf(event: WalletEvent, filled: boolean): Effect;
/** A savings withdrawal to someone else. Its fill is in the receiver's history alone, so the request stands for it. */
export declare function dependsOnFill(event: WalletEvent): boolean;
export declare function isOwnPowerDown(event: WalletEvent): boolean;
/**
 * The VESTS that a power-down paid to other accounts, which only they have an event for; null if none.
 * The node ends every payment with one to the owner, even of nothing, so that event stands for them.
 */
export declare function routedAway(own: WalletEvent, eventsOfBlock: readonly WalletEvent[]): string | null;
/** The receiver's event of an operation whose two parties are one account. */
export declare function isSecondSideOfOwn(event: WalletEvent): boolean;
/** What an event brought in or took out; null where it did not. */
export interface Change {
    blurt_in: string | null;
    blurt_out: string | null;
    vests_in: string | null;
    vests_out: string | null;
}
/** `routed` goes with "routed_out". */
export declare function changeOf(event: WalletEvent, effect: Effect, routed?: string | null): Change;
