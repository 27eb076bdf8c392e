import { addUp } from "../contract/answers.js";
import { toUnits } from "../events/amounts.js";
import { REWARD_TYPES } from "../events/operations.js";
import { extendChain } from "./encoding.js";
import { ZERO_HASH } from "./hash.js";
export function emptyState() {
    return { count: 0, head: ZERO_HASH, rewards: REWARD_TYPES.flatMap(() => [0n, 0n, 0n]) };
}
export function applyEvent(state, event, encoded, hash) {
    state.count++;
    state.head = extendChain(state.head, encoded, hash);
    const at = 3 * REWARD_TYPES.indexOf(event.op_type);
    if (at < 0)
        return;
    const { rewards } = state;
    rewards[at] = rewards[at] + 1n;
    if (event.amount !== null)
        rewards[at + 1] = rewards[at + 1] + toUnits(event.amount);
    rewards[at + 2] = rewards[at + 2] + toUnits(event.vesting_amount);
}
export function stateHash({ count, head, rewards }, hash) {
    return hash(`state:${count}:${head}:${rewards.join()}`);
}
export function totalsOf({ rewards }) {
    return addUp(REWARD_TYPES.map((type, index) => {
        const [count = 0n, amount = 0n, vesting = 0n] = rewards.slice(3 * index);
        return { type, count: Number(count), amount, vesting };
    }));
}
