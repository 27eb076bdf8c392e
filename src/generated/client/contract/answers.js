import { BLURT, fromUnits, VESTS } from "../events/amounts.js";
import { formatTime } from "../events/time.js";
export function addUp(parts) {
    const total = (type) => {
        const own = parts.filter((part) => part.type === type);
        const sum = (field) => own.reduce((units, part) => units + part[field], 0n);
        return {
            amount: fromUnits(sum("amount"), BLURT),
            symbol: "BLURT",
            vesting_amount: fromUnits(sum("vesting"), VESTS),
            vesting_symbol: "VESTS",
            count: own.reduce((count, part) => count + part.count, 0),
        };
    };
    const { vesting_amount, vesting_symbol, count } = total("curation_reward");
    return {
        author_reward: total("author_reward"),
        curation_reward: { vesting_amount, vesting_symbol, count },
        comment_benefactor_reward: total("comment_benefactor_reward"),
        claim_reward_balance: total("claim_reward_balance"),
    };
}
/** The ends of a period that were asked for. */
export function describePeriod({ from, to }) {
    return {
        ...(Number.isFinite(from) && { from: formatTime(from) }),
        ...(Number.isFinite(to) && { to: formatTime(to) }),
    };
}
