import { BLOCK_SECONDS, secondsOf } from "../events/time.js";
import { FORMAT_VERSION, isSigned, messageOfCheckpoint, } from "../proofs/checkpoint.js";
import { ProofError } from "../proofs/hash.js";
const STALE_SLACK_SECONDS = 600;
export function checkTrust({ trustedKeys, threshold = 1, chainId, }) {
    const keys = [...new Set(trustedKeys.map((key) => key.trim().toLowerCase()))];
    if (keys.length === 0 || !keys.every((key) => /^[0-9a-f]{64}$/.test(key)))
        throw new TypeError("give at least one trusted key, each of 64 hex digits");
    if (!(Number.isInteger(threshold) && threshold >= 1 && threshold <= keys.length)) {
        throw new TypeError(`the threshold must be from 1 to the number of trusted keys, ${keys.length}`);
    }
    return { trustedKeys: keys, threshold, chainId: chainId?.trim().toLowerCase() };
}
/** The newest checkpoint that enough trusted keys have signed. */
export async function findAgreement(operators, trust) {
    const { trustedKeys, threshold, chainId } = checkTrust(trust);
    const notes = new Set();
    async function vote(operator, height) {
        const signed = await operator
            .checkpoint(height)
            .catch((error) => void notes.add(`${operator.name}: ${error.message}`));
        if (!signed)
            return undefined;
        if (!trustedKeys.includes(signed.publicKey))
            return void notes.add(`${operator.name}: its key is not trusted`);
        if (signed.formatVersion !== FORMAT_VERSION)
            return void notes.add(`${operator.name}: its checkpoints have another format`);
        if (!isSigned(signed))
            return void notes.add(`${operator.name}: its signature is false`);
        if (chainId && signed.chainId !== chainId)
            return void notes.add(`${operator.name}: its checkpoint is of another chain`);
        return height === undefined || signed.height === height ? signed : undefined;
    }
    const newest = await Promise.all(operators.map((operator) => vote(operator)));
    for (const height of [...new Set(newest.flatMap((signed) => signed?.height ?? []))].sort((a, b) => b - a)) {
        const votes = await Promise.all(newest.map((signed, index) => signed && signed.height > height ? vote(operators[index], height) : signed));
        const camps = new Map();
        for (const signed of votes) {
            if (signed?.height !== height)
                continue;
            const { publicKey, signature: _, ...checkpoint } = signed;
            const camp = camps.get(messageOfCheckpoint(checkpoint)) ?? { checkpoint, signers: new Set() };
            camps.set(messageOfCheckpoint(checkpoint), camp);
            camp.signers.add(publicKey);
        }
        const disagreement = `trusted operators have signed different histories up to block ${height}`;
        const [winner, rival] = [...camps.values()].filter(({ signers }) => signers.size >= threshold);
        if (rival)
            throw new ProofError(disagreement);
        if (camps.size > 1)
            notes.add(disagreement);
        if (winner)
            return {
                checkpoint: winner.checkpoint,
                signers: [...winner.signers],
                stale: isStale(winner.checkpoint),
                notes: [...notes],
            };
    }
    throw new ProofError([`no checkpoint is signed by ${threshold} of the trusted keys`, ...notes].join("; "));
}
function isStale({ time, segmentBlocks }) {
    return Date.now() / 1000 - secondsOf(time) > 2 * segmentBlocks * BLOCK_SECONDS + STALE_SLACK_SECONDS;
}
