import { type Totals } from "../contract/answers.js";
import type { WalletEvent } from "../events/event.js";
import { type Hash } from "./hash.js";
export interface AccountState {
    count: number;
    head: string;
    /** Count, BLURT and VESTS in their smallest units, for each of `REWARD_TYPES`. */
    rewards: bigint[];
}
export declare function emptyState(): AccountState;
export declare function applyEvent(state: AccountState, event: WalletEvent, encoded: string, hash: Hash): void;
export declare function stateHash({ count, head, rewards }: AccountState, hash: Hash): string;
export declare function totalsOf({ rewards }: AccountState): Totals;
