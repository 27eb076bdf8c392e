import type { WalletEvent } from "./event.js";
/**
 * What an event did to all that its account owns: balance, savings, Blurt Power, unclaimed rewards and escrow.
 * Only the first three change that, and of the events that tell of the same funds, only one has such an effect.
 */
export type Effect = "earned" | "moved_in" | "moved_out" | "moved_within" | "announced";
/** `filled` matters only where `dependsOnFill` says so. */
export declare function effectOf(event: WalletEvent, filled: boolean): Effect;
/** A savings withdrawal to someone else. Its fill is in the receiver's history alone, so the request stands for it. */
export declare function dependsOnFill(event: WalletEvent): boolean;
/** The receiver's event of an operation whose two parties are one account. */
export declare function isSecondSideOfOwn(event: WalletEvent): boolean;
/** What came in or, with a minus, went out. Null for an event that changed nothing. */
export declare function changeOf(event: WalletEvent, effect: Effect): {
    blurt: string | null;
    vests: string | null;
};
